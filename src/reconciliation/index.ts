export { calendarOf } from "./calendar.ts";
export { addDays, dateAt, dayOf } from "./days.ts";
export { fileSource } from "./file-source.ts";
export { gapFolder, gapViews, storedGaps } from "./gaps.ts";
export { listedFrom, listingSource } from "./listing-source.ts";
export { reconcile } from "./run.ts";
export { withFile } from "./upload.ts";
