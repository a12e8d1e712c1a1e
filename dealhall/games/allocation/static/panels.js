// The viewer shows what each plan would have earned each buyer.

import { worth } from "/static/for-games/panels.js";

export default [worth];
