import type { ReactNode } from "react";
import { chooseLanguage, chooseTheme, language, LANGUAGES, storedTheme, THEMES } from "../preferences.ts";
import { shellWords } from "../words/shell.ts";

export function Preferences(): ReactNode {
  return (
    <div className="preferences">
      <select aria-label={shellWords.language} value={language} onChange={({ target }) => chooseLanguage(target.value)}>
        {Object.entries(LANGUAGES).map(([code, name]) => (
          <option key={code} value={code} lang={code}>
            {name}
          </option>
        ))}
      </select>
      <select
        aria-label={shellWords.theme}
        defaultValue={storedTheme()}
        onChange={({ target }) => chooseTheme(target.value)}
      >
        {THEMES.map((theme) => (
          <option key={theme} value={theme}>
            {shellWords.themes[theme]}
          </option>
        ))}
      </select>
    </div>
  );
}
