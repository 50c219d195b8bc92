// Written by `npm run fit:no-answer`. The detector's page names the data.
export const ANSWER_WEIGHTS = {
  "bias": 2.01,
  "relevance": -0.48,
  "overlap": 2.27,
  "terms": -0.76,
  "asksValue": 1.38,
  "asksExtreme": 1.2
}
