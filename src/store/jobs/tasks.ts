// A task is a job that paidonce schedules for itself, such as a lookup. A queue has at most one for each key.
import { sql } from "kysely";
import type { Task } from "../../domain/records.ts";
import { upsertTasks } from "../booking/sql.ts";
import type { Store } from "../store.ts";

export async function scheduleTasks(store: Store, tasks: Task[], now: number): Promise<void> {
  if (tasks.length === 0) return;
  const rows = tasks.map(
    ({ queue, key, payload, runAt }) =>
      sql`(${queue}, ${key}, ${payload && JSON.stringify(payload)}, ${runAt}, ${now})`,
  );
  const [before = "", after = ""] = upsertTasks("\0").replaceAll("@", `"${store.schema}".`).split("\0");
  await store.write(
    (transaction) => sql`${sql.raw(before)} values ${sql.join(rows)} ${sql.raw(after)}`.execute(transaction),
    "tasks",
  );
}

export async function missingTasks(store: Store, tasks: Task[]): Promise<Task[]> {
  const missing: Task[] = [];
  for (const task of tasks) {
    const stored = store.read
      .selectFrom("jobs")
      .select("id")
      .where("queue", "=", task.queue)
      .where("task", "=", task.key);
    if (!(await stored.executeTakeFirst())) missing.push(task);
  }
  return missing;
}

/** Replaces a running task's payload, so that its next run resumes there if this one is interrupted. */
export async function saveProgress(store: Store, id: number, payload: object): Promise<void> {
  await store.write((transaction) =>
    transaction
      .updateTable("jobs")
      .set({ payload: JSON.stringify(payload) })
      .where("id", "=", id)
      .execute(),
  );
}
