import * as z from 'zod';
import { own, same } from '../../../core/json';
import { documentOf } from '../../../resource-types/claims/reading';
import { holdsSecret } from '../../../secrets/tokens';
import { type LiveProperties, type ProviderContext, ProvisioningError, UNCOMPARED } from '../../contract';
import type { PropertiesOf } from '../../kit/define';
import { returned } from '../../kit/identity';
import { document, text, textMap } from '../../kit/values';

const location = z.object({ Bucket: text, Key: text, Version: text.optional() });

export const definitionProperties = {
  Definition: document.optional(),
  DefinitionS3Location: location.optional(),
  DefinitionString: text.optional(),
  DefinitionSubstitutions: textMap.optional(),
};

type Declared = PropertiesOf<typeof definitionProperties>;

/** The file may be JSON or YAML. Few machines have one, so what reads it is loaded only here. */
async function download(
  context: ProviderContext,
  { Bucket, Key, Version }: z.output<typeof location>,
): Promise<string> {
  const { GetObjectCommand, S3Client } = await import('@aws-sdk/client-s3');
  const { Body } = await context.client(S3Client).send(new GetObjectCommand({ Bucket, Key, VersionId: Version }));
  const source = await returned(Body, 'Body').transformToString();
  // A placeholder may stand unquoted for a number, so JSON need not parse until it is filled in.
  if (source.trimStart().startsWith('{')) return source;
  const { parse } = await import('yaml');
  return JSON.stringify(parse(source));
}

/** `${a,b}` stands for the two values joined. A placeholder that names no substitution is left unchanged. */
function substitute(definition: string, substitutions: Record<string, string> | undefined): string {
  return definition.replace(/\$\{([^{}]+)\}/g, (placeholder, names: string) => {
    const values = names.split(',').map((name) => own(substitutions, name));
    return values.includes(undefined) ? placeholder : values.join('');
  });
}

async function sourceOf(
  context: ProviderContext,
  { Definition, DefinitionS3Location, DefinitionString }: Declared,
): Promise<string> {
  if ([Definition, DefinitionS3Location, DefinitionString].filter((source) => source !== undefined).length !== 1) {
    throw new ProvisioningError('Set exactly one of Definition, DefinitionS3Location and DefinitionString.');
  }
  if (DefinitionS3Location) return download(context, DefinitionS3Location);
  return DefinitionString ?? JSON.stringify(Definition);
}

export async function definitionOf(context: ProviderContext, declared: Declared): Promise<string> {
  return substitute(await sourceOf(context, declared), declared.DefinitionSubstitutions);
}

/** Step Functions has only the definition with its substitutions made, so that is where a change of either shows. */
export function liveDefinition(declared: Declared, live: string | undefined): LiveProperties {
  const { Definition, DefinitionString, DefinitionSubstitutions: substitutions } = declared;
  const source = DefinitionString ?? JSON.stringify(Definition);
  if (source === undefined) return { DefinitionSubstitutions: UNCOMPARED };
  const expected = substitute(source, substitutions);
  const isAsDeclared = same(documentOf(expected), documentOf(live));
  const definition = holdsSecret(expected) && expected !== source ? UNCOMPARED : isAsDeclared ? source : live;
  return { Definition: definition, DefinitionString: definition, DefinitionSubstitutions: substitutions };
}
