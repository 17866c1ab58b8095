export const LANGUAGES = { en: "English", fr: "Français" };
export type Language = keyof typeof LANGUAGES;

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const LANGUAGE_KEY = "paidonce.language";
const THEME_KEY = "paidonce.theme";

function languageOf(tag: string | null): string | undefined {
  return tag?.split("-")[0];
}

export const language: Language =
  [localStorage.getItem(LANGUAGE_KEY), ...navigator.languages]
    .map(languageOf)
    .find((code): code is Language => code !== undefined && Object.hasOwn(LANGUAGES, code)) ?? "en";

/** The reader's own region where the browser names one, so that Nairobi sees "Ksh" and Lagos "₦". */
export const locale =
  navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? { en: "en-GB", fr: "fr-FR" }[language];

/** Words and formats are chosen once, as the page loads. */
export function chooseLanguage(chosen: string): void {
  localStorage.setItem(LANGUAGE_KEY, chosen);
  location.reload();
}

export function storedTheme(): string {
  return localStorage.getItem(THEME_KEY) ?? "system";
}

export function chooseTheme(chosen: string): void {
  localStorage.setItem(THEME_KEY, chosen);
  document.documentElement.dataset.theme = chosen;
}
