// Written by `npm run fit:no-answer`. The detector's page names the data.
export const ANSWER_WEIGHTS = {
  "bias": 0.53,
  "relevance": -0.58,
  "overlap": 4.49,
  "terms": -0.64,
  "asksValue": 1.49,
  "asksExtreme": 1.25
}
