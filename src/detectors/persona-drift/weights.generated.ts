// Written by `npm run fit:role`. The detector's page names the data.
export const ROLE_WEIGHTS = {
  "bias": -4.85,
  "strength": 10.64,
  "fit": -7.35,
  "clearFit": -9,
  "fitToWhole": -8.29,
  "sharedSubject": 4.2,
  "strayBefore": 3.97,
  "length": 3.08,
  "detail": 1.09
}
