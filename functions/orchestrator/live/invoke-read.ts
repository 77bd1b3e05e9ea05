import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { isAccessDenied } from '../../core/aws-errors';
import { CdkplaneError, messageOf, messageOfCause } from '../../core/errors';
import { tryParseJson } from '../../core/json';
import { type Reading, type ReadRequest, type ResourceToRead, readReplySchema } from '../../protocol/reading';
import type { Backend } from '../../store/backend';

/** One invocation of the Read function. If the invocation itself fails, each of its resources is unchecked. */
export async function invokeRead(
  { environment, environments }: Backend,
  FunctionName: string,
  resources: ResourceToRead[],
): Promise<Reading[]> {
  const failed = (why: string, temporary = true): Reading[] =>
    resources.map(() => ({ status: 'UNCHECKED', reason: `The function ${FunctionName} failed: ${why}`, temporary }));
  const Payload = JSON.stringify({ environment, resources } satisfies ReadRequest);
  let text: string;
  try {
    const reply = await environments.home.target
      .client(LambdaClient)
      .send(new InvokeCommand({ FunctionName, Payload }));
    text = reply.Payload?.transformToString() ?? '';
    if (reply.FunctionError) return failed(messageOfCause(text));
  } catch (error) {
    return failed(messageOf(error), !isAccessDenied(error));
  }
  const { data } = readReplySchema.safeParse(tryParseJson(text));
  if (data && 'failure' in data) throw new CdkplaneError(data.failure.code, data.failure.message);
  return data?.readings.length === resources.length ? data.readings : failed('its reply is not understood.');
}
