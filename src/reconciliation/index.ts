export { calendarOf } from "./calendar.ts";
export { addDays, dateAt, dayOf } from "./days.ts";
export { fileStatement } from "./file-statement.ts";
export { gapPrefix, gapViews, storedGaps } from "./gaps.ts";
export { earliestListed, listingStatement } from "./listing-statement.ts";
export { reconcile } from "./run.ts";
export { withFile } from "./upload.ts";
