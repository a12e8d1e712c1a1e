// The viewer shows who voted how, and what each proposal would have earned each party.

import { votes, worth } from "/static/for-games/panels.js";

export default [votes, worth];
