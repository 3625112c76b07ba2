// Type-checked by tsc and never run.

import loadwall = require("loadwall");

export const verdict: loadwall.Verdict = new loadwall.Guard().checkFetch("https://example.com").verdict;
