import { expect, test } from "vitest";
import { fieldCutter } from "../../src/providers/cut-fields.ts";

const cut = fieldCutter(["authorization_code", "embedtoken"]);

const inString = (json: string) => JSON.stringify({ metadata: json, amount: 100 });
const inForm = (json: string) => new URLSearchParams({ data: json, amount: "100" }).toString();
const WRAPPINGS = {
  JSON: (json: string) => json,
  "JSON in a string": inString,
  "JSON in a string in a string": (json: string) => inString(inString(json)),
  "JSON in a string, as .NET writes it": (json: string) =>
    inString(json).replace(/\\./g, (escape) => (escape === '\\"' ? "\\u0022" : escape)),
};

test.for([
  "authorization_code",
  "authorizationCode",
  "Authorization-Code",
  "AUTHORIZATION_CODE",
  "authorization code",
  "authorization.code",
  "embed_token",
])("a credential named %s is cut from JSON and from a form", (name) => {
  const json = (value: string) => JSON.stringify({ [name]: value, bank: "A" });
  const form = (value: string) => `${new URLSearchParams({ [`data[${name}]`]: "" }).toString()}${value}&bank=A`;
  expect(cut(json("AUTH_abc"))).toBe(json("[cut]"));
  expect(cut(form("AUTH_abc"))).toBe(form("[cut]"));
  for (const wrap of [inForm, (text: string) => inForm(inString(text))])
    expect(cut(wrap(json("AUTH_abc")))).toBe(wrap(json("AUTH_abc")).replace("AUTH_abc", "[cut]"));
});

test.for(Object.entries(WRAPPINGS))("the whole credential and nothing else is cut from %s", ([, wrap]) => {
  for (const indent of [0, 2]) {
    const body = (value: string) => wrap(JSON.stringify({ authorizationCode: value, bank: "A" }, null, indent));
    for (const value of ["AUTH_abc", "", 'a"b', "a\\", 'a\\"b', "a\nb", "a&b"])
      expect(cut(body(value)), value).toBe(body("[cut]"));
  }
});

test("a credential in a URL is cut without the rest of the JSON around it", () => {
  const json = (value: string) => JSON.stringify({ url: `https://shop.example/?authorizationCode=${value}`, id: 7 });
  expect(cut(json("AUTH_abc"))).toBe(json("[cut]"));
  expect(cut(inString(json("AUTH_abc")))).toBe(inString(json("[cut]")));
  expect(cut('Refused: authorization_code="AUTH_abc"')).toBe('Refused: authorization_code="[cut]"');
});

test("a field that only mentions a credential's name is kept", () => {
  const body = JSON.stringify({ message: "Bad authorization code", authorization_code_type: "card" });
  expect(cut(body)).toBe(body);
});
