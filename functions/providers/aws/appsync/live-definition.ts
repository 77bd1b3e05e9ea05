import { sortBy } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import {
  type ASTNode,
  type DocumentNode,
  isTypeDefinitionNode,
  isTypeExtensionNode,
  Kind,
  parse,
  print,
  type TypeDefinitionNode,
  visit,
} from 'graphql/language';
import { UNREADABLE } from '../../contract';

// AppSync returns a schema as it has compiled it, in its own order and layout. So types are compared, and not texts.

function withoutSpelling(node: ASTNode): ASTNode | null {
  if (node.kind === Kind.DIRECTIVE && !node.name.value.startsWith('aws_')) return null;
  // GraphQL takes a single value for a list of one.
  if (node.kind === Kind.LIST && node.values.length === 1) return node.values[0] ?? null;
  const sorted = mapValues(node, (member: unknown) => (Array.isArray(member) ? sortBy(member, [print]) : member));
  return { ...sorted, description: undefined, defaultValue: undefined } as ASTNode;
}

const canonical = (type: TypeDefinitionNode): string => print(visit(type, { leave: withoutSpelling }));

/** By name. Scalars are AppSync's own, and what it makes of `extend` is not documented. */
function comparedTypes({ definitions }: DocumentNode, declared: DocumentNode): Map<string, TypeDefinitionNode> {
  const extended = new Set(declared.definitions.filter(isTypeExtensionNode).map(({ name }) => name.value));
  const types = definitions
    .filter(isTypeDefinitionNode)
    .filter(({ kind, name }) => kind !== Kind.SCALAR_TYPE_DEFINITION && !extended.has(name.value));
  return new Map(types.map((type) => [type.name.value, type]));
}

/** The declared text, with the live form of each type that differs. A diff of the two then shows only the drift. */
export function liveDefinition(declaredText: string, liveText: string): string {
  const [, documents] = attempt(() => [parse(declaredText), parse(liveText)] as const);
  if (!documents) return UNREADABLE;
  const [declared, live] = [comparedTypes(documents[0], documents[0]), comparedTypes(documents[1], documents[0])];

  let text = declaredText;
  // From the end, so that the earlier offsets stay right.
  for (const [name, type] of [...declared].reverse()) {
    const found = live.get(name);
    if (!type.loc || (found && canonical(found) === canonical(type))) continue;
    text = text.slice(0, type.loc.start) + (found ? print(found) : '') + text.slice(type.loc.end);
  }
  const added = [...live].filter(([name]) => !declared.has(name)).map(([, type]) => print(type));
  return [text, ...added].join('\n');
}
