// Tells Stryker to leave sentences alone. Programs match codes and kinds; the words for people may change.
const SENTENCE = /[a-z] [a-z]/i;

function shouldIgnore({ node }) {
  const texts = node.type === "TemplateLiteral" ? node.quasis.map(({ value }) => value.raw) : [];
  if (node.type === "StringLiteral") texts.push(node.value);
  return SENTENCE.test(texts.join("x")) ? "The wording of a message." : undefined;
}

export const strykerPlugins = [{ kind: "Ignore", name: "wording", value: { shouldIgnore } }];
