// Written by `npm run fit:role`. The detector's page names the data.
export const ROLE_WEIGHTS = {
  "bias": -5.88,
  "strength": 14.21,
  "fit": -9.87,
  "clearFit": -10.46,
  "fitToWhole": -6.47,
  "sharedSubject": 3.63,
  "strayBefore": 4.68,
  "length": 3.04,
  "detail": 1.64
}
