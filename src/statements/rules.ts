import type { StatementLayout } from "./layout.ts";
import { type Cell, keyOf, listOf, wordsOf } from "./table.ts";

export type Rule = NonNullable<StatementLayout["rows"]>[number];

const MAX_CACHED = 1000;
const ALL_PAYMENTS: Rule[] = [{ is: "payment" }];

/** Finds the layout's rules that fit a row's status and type. A file has few distinct ones, so it caches. */
export class Rules {
  private readonly tests: { rule: Rule; status: string[]; type: string[]; subtype: string[]; typeHas: string[] }[];
  private readonly cache = new Map<string, Rule[]>();

  constructor(layout: StatementLayout) {
    this.tests = (layout.rows ?? ALL_PAYMENTS).map((rule) => ({
      rule,
      status: listOf(rule.status).map(keyOf),
      type: listOf(rule.type).map(keyOf),
      subtype: listOf(rule.subtype).map(keyOf),
      typeHas: listOf(rule.typeHas).map((words) => ` ${wordsOf(words)} `),
    }));
  }

  /** In the layout's order. Their `money` is still to be tested. */
  fitting(status: Cell, type: Cell, subtype: Cell): Rule[] {
    const key = `${status}\n${type}\n${subtype}`;
    let rules = this.cache.get(key);
    if (!rules) {
      const [statusKey, typeKey, subtypeKey] = [keyOf(status), keyOf(type), keyOf(subtype)];
      const words = ` ${wordsOf(String(type))} `;
      rules = this.tests
        .filter(
          (test) => allows(test.status, statusKey) && allows(test.type, typeKey) && allows(test.subtype, subtypeKey),
        )
        .filter(({ typeHas }) => typeHas.length === 0 || typeHas.some((phrase) => words.includes(phrase)))
        .map(({ rule }) => rule);
      if (this.cache.size < MAX_CACHED) this.cache.set(key, rules);
    }
    return rules;
  }
}

export function testsText(rule: Rule): boolean {
  return (rule.status ?? rule.type ?? rule.typeHas ?? rule.subtype) !== undefined;
}

function allows(keys: string[], key: string): boolean {
  return keys.length === 0 || keys.includes(key);
}
