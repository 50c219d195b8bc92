// Written by `npm run fit:no-answer`. The detector's page names the data.
export const ANSWER_WEIGHTS = {
  "bias": 2.04,
  "relevance": -0.51,
  "overlap": 2.55,
  "terms": -0.79,
  "asksValue": 1.4,
  "asksExtreme": 1.12
}
