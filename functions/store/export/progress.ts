import * as z from 'zod';
import { CdkplaneError } from '../../core/errors';
import { isObject, type JsonObject } from '../../core/json';
import type { Backend } from '../backend';
import { formatDocument, parseDocument } from '../document';
import type { StackState } from '../state';

// An export notes its progress in the root stack's state, from before its first call that changes CloudFormation until
// that state is removed. The note outlasts the export's lock, and while it is there no other run changes the stack.

const progressSchema = z.object({
  /** The run that began the export. Its plan is named after this. */
  exportId: z.string(),
  /** The run that is at work on it. No other writes the state. */
  runId: z.string(),
  /** The root comes first. A stack's id is noted before anything is imported into it. */
  stacks: z.array(z.object({ stackName: z.string(), name: z.string(), id: z.string().optional() })),
  /** CloudFormation has every resource, and the export can no longer be undone. */
  isHandedOver: z.boolean().optional(),
  /** When CloudFormation had last updated the stack at that moment. */
  updatedAt: z.number().optional(),
});
export type ExportProgress = z.output<typeof progressSchema>;

const notedStateSchema = z.looseObject({ exporting: progressSchema.optional() });

/** A root stack's state as it is stored, with no field filled in or converted. */
export interface NotedState {
  document: z.output<typeof notedStateSchema>;
  etag: string;
}

const keyOf = ({ state, region }: Backend, stackName: string): string => state.keys.state({ stackName, region });

export async function readNotedState(backend: Backend, stackName: string): Promise<NotedState | undefined> {
  const key = keyOf(backend, stackName);
  const stored = await backend.state.get(key);
  return stored && { document: parseDocument(notedStateSchema, stored.text, key), etag: stored.etag };
}

/** Sets or removes the note, and any other fields. It gives `undefined` if the state has changed since it was read. */
export async function noteProgress(
  backend: Backend,
  stackName: string,
  read: NotedState,
  exporting: ExportProgress | undefined,
  fields: JsonObject = {},
): Promise<NotedState | undefined> {
  const document = { ...read.document, ...fields, exporting };
  const result = await backend.state.putIf(keyOf(backend, stackName), formatDocument(document), read);
  return 'etag' in result ? { document, etag: result.etag } : undefined;
}

export function howToGoOn(name: string, { isHandedOver }: { isHandedOver?: unknown }): string {
  return `Run \`cdkplane export ${name}\` again${isHandedOver ? '' : ', or add --abort to keep the stack in cdkplane'}.`;
}

/** Both sides may have the resources, so a change by either would leave the other's records wrong. */
export function assertNotExporting(name: string, state: StackState | undefined): void {
  const progress = state?.exporting;
  if (!isObject(progress)) return;
  const problem = `The export of ${name} to CloudFormation is not finished.`;
  throw new CdkplaneError('STACK_IN_CLOUDFORMATION', `${problem} ${howToGoOn(name, progress)}`);
}
