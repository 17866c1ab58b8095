import { language, locale, type Language } from "../preferences.ts";

/** English gives the shape, so another language that lacks a word, or has one too many, does not compile. */
export function inLanguage<Words>(all: { en: Words } & Record<Exclude<Language, "en">, NoInfer<Words>>): Words {
  return all[language];
}

const plurals = new Intl.PluralRules(locale);

/** `#` stands for the number. */
export function counted(one: string, many: string): (count: number) => string {
  return (count) => (plurals.select(count) === "one" ? one : many).replace("#", count.toLocaleString(locale));
}

/** For codes that the API gives as free text. Undefined for one that has no words. */
export function wordsFor<Words>(all: Record<string, Words>, code: unknown): Words | undefined {
  return typeof code === "string" && Object.hasOwn(all, code) ? all[code] : undefined;
}
