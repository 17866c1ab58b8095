// An operation is one thing that a caller can do. Its definition is the only source of its library method, its HTTP
// route and its entry in the OpenAPI document.
import type { z } from "zod";
import type { App } from "../app.ts";
import type { Engine } from "../booking/engine.ts";
import type { Actor } from "../domain/records.ts";
import type { Role } from "../domain/roles.ts";
import type { SchemaName, View } from "../reports/views.ts";
import { identifier, parse } from "./input.ts";

export const ROLES = {
  anyone: ["viewer", "shop", "operator", "admin"],
  readers: ["viewer", "operator", "admin"],
  sellers: ["shop", "operator", "admin"],
  operators: ["operator", "admin"],
  admins: ["admin"],
} satisfies Record<string, Role[]>;

/** An app, and the name under which the caller's acts are recorded. */
export interface Caller {
  app: App;
  name: string;
}

/** The first argument of `run`. */
export interface Call<Input = unknown> extends Pick<Engine, "store" | "booker" | "clock"> {
  app: App;
  /** Already validated. */
  input: Input;
  /** The caller's name, with the input's `note`. */
  actor: Actor;
  signal: AbortSignal | undefined;
}

export interface Performed<Result> {
  result: Result;
  /** False if the call only found what an earlier call had created. */
  created: boolean;
}

interface Description {
  /** Such as `POST /v1/orders/{reference}/cancel`. */
  route: `${"GET" | "POST"} /v1/${string}`;
  summary: string;
  /** Who may call it over HTTP. The library and the commands check no role. */
  roles: readonly Role[];
  /** The query of a GET, or the JSON body of a POST. HTTP takes an `idempotencyKey` from a header instead. */
  input?: z.ZodObject | undefined;
  /** An export of reports/schemas.ts. It is named, not imported, so that start-up does not build those schemas. */
  output: SchemaName;
  /** `run` returns an `Performed`, and HTTP answers 201 if it says `created`. */
  creates?: boolean;
  /** The library method takes an `AbortSignal` after its input. */
  abortable?: boolean;
  /** `run` takes a file after the path's parameters. HTTP has the file as its body, and the input in its query. */
  upload?: boolean;
}

export interface Operation<Arguments extends unknown[] = unknown[], Result = unknown> extends Description {
  /** Validates the library method's arguments, and runs the operation. */
  perform(caller: Caller, ...given: Arguments): Promise<Performed<Result>>;
}

/** One string for each `{parameter}` of a route. */
type PathArguments<Route> = Route extends `${string}}${infer Rest}` ? [string, ...PathArguments<Rest>] : [];

/** What the library method takes after the path's parameters. An input with no required field may be left out. */
type InputArguments<Input, Abortable> = Input extends z.ZodObject
  ? Abortable extends true
    ? [input?: z.input<Input>, signal?: AbortSignal]
    : object extends z.input<Input>
      ? [input?: z.input<Input>]
      : [input: z.input<Input>]
  : [];

/** The compiler checks `run` against the route's parameters, the input's schema and the output's schema. */
export function operation<
  Route extends Description["route"],
  Output extends SchemaName,
  Path extends [...PathArguments<Route>, file?: unknown],
  Input extends z.ZodObject | undefined = undefined,
  Creates extends boolean = false,
  Abortable extends boolean = false,
>(
  definition: Omit<Description, "input"> & {
    route: Route;
    input?: Input;
    output: Output;
    creates?: Creates;
    abortable?: Abortable;
    run: (
      call: Call<z.output<Input>>,
      ...path: Path
    ) => Promise<Creates extends true ? Performed<View<Output>> : View<Output>>;
  },
): Operation<[...Path, ...InputArguments<Input, Abortable>], View<Output>>;
export function operation({
  run,
  ...description
}: Description & { run(this: void, call: Call, ...path: unknown[]): Promise<unknown> }): Operation {
  const names = pathParameters(description.route);
  const inputAt = names.length + (description.upload ? 1 : 0);
  return {
    ...description,
    async perform({ app, name }, ...given) {
      names.forEach((parameter, index) => parse(identifier, given[index], parameter));
      const [rawInput = {}, signal] = given.slice(inputAt) as [unknown?, AbortSignal?];
      const input = description.input && parse(description.input, rawInput);
      const actor = { name, note: (input?.note as string | null | undefined) || null };
      const { store, booker, clock } = app.engine;
      const result = await run({ app, store, booker, clock, input, actor, signal }, ...given.slice(0, inputAt));
      return description.creates ? (result as Performed<unknown>) : { result, created: false };
    },
  };
}

export function pathParameters(route: string): string[] {
  return route.match(/(?<=\{)\w+/g) ?? [];
}

/** The library's methods for one resource. */
export type Methods<Resource> = {
  [Name in keyof Resource]: Resource[Name] extends Operation<infer Arguments, infer Result>
    ? (...given: Arguments) => Promise<Result>
    : never;
};
