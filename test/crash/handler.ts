import { setTimeout as sleep } from 'node:timers/promises';
import type { LocalCloud } from '../../emulator';
import { getAtt, resource } from '../support/stacks';

const NAME = 'sweep-handler';
export const HANDLER_ARN = `arn:aws:lambda:us-east-1:123456789012:function:${NAME}`;
export const ROLE_ARN = `arn:aws:iam::123456789012:role/${NAME}`;

/** The physical id follows a property, so an update replaces the resource. It avoids `fetch`, which is slow to load. */
const CODE = `
exports.handler = async (event) => {
  const id = event.RequestType === 'Delete' ? event.PhysicalResourceId : 'thing-' + event.ResourceProperties.Version;
  console.log('REQUEST ' + JSON.stringify({ ...event, id }));
  const body = JSON.stringify({ ...event, Status: 'SUCCESS', PhysicalResourceId: id, Data: { Id: id } });
  await new Promise((done) => require('node:http').request(event.ResponseURL, { method: 'PUT' }, done).end(body));
};`;

const trust = { Effect: 'Allow', Principal: { Service: 'lambda.amazonaws.com' }, Action: 'sts:AssumeRole' };

export const HANDLER_RESOURCES = {
  Role: resource('IAM::Role', {
    RoleName: NAME,
    AssumeRolePolicyDocument: { Version: '2012-10-17', Statement: [trust] },
  }),
  Handler: resource('Lambda::Function', {
    FunctionName: NAME,
    Runtime: 'nodejs22.x',
    Code: { ZipFile: CODE },
    Handler: 'index.handler',
    Timeout: 120,
    Role: getAtt('Role'),
  }),
};

interface LoggedRequest {
  RequestType: string;
  RequestId: string;
  ResponseURL: string;
  /** What the handler made, or deleted. */
  id: string;
  at: number;
}

/** The handler's own log of one stack's requests, once it has answered them all. */
async function requestsOf(cloud: LocalCloud, stackName: string): Promise<LoggedRequest[]> {
  const invocations = () => cloud.invocations(NAME).filter(({ event }) => event.includes(stackName));
  while (invocations().some(({ outcome }) => !outcome)) await sleep(50);
  return invocations().map(({ logs, startedAt }) => ({ ...JSON.parse(/REQUEST (.*)/.exec(logs)[1]), at: startedAt }));
}

/** A crash hides whether a request was delivered. If no answer has come by the next look, it has to be sent again. */
function wasUnanswered(cloud: LocalCloud, first: LoggedRequest, repeat: LoggedRequest): boolean {
  const mailbox = new URL(first.ResponseURL).pathname.slice(1);
  const lastLook = cloud.callLog.findLast(
    ({ operation, resource, startedAt }) =>
      operation === 's3:GetObject' && resource.endsWith(mailbox) && startedAt < repeat.at,
  );
  return lastLook?.status === 200 && lastLook.bytesOut === 0;
}

/**
 * The physical ids that exist by the handler's log. Throws if the stack's custom resource was created twice, or if a
 * request came again after it had been answered.
 */
export async function whatTheHandlerMade(cloud: LocalCloud, stackName: string): Promise<string[]> {
  const requests = await requestsOf(cloud, stackName);
  const log = requests.map(({ RequestType, id, RequestId }) => `${RequestType} ${id} (${RequestId})`).join(', ');
  const existing = new Set<string>();
  for (const request of requests) {
    const { RequestType, RequestId, id } = request;
    const [first, second] = requests.filter(
      (other) => other.RequestId === RequestId && other.RequestType === RequestType,
    );
    if (request !== first) {
      if (request === second && wasUnanswered(cloud, first, second)) continue;
      throw new Error(`The handler got the same ${RequestType} again: ${log}`);
    }
    if (RequestType === 'Create' && existing.size > 0) throw new Error(`The handler got a second Create: ${log}`);
    if (RequestType === 'Delete') existing.delete(id);
    else existing.add(id);
  }
  return [...existing];
}
