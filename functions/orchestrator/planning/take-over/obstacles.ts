import { CloudFormationClient, GetStackPolicyCommand, type Stack } from '@aws-sdk/client-cloudformation';
import { GetParameterCommand, type Parameter, SSMClient } from '@aws-sdk/client-ssm';
import { pick } from 'es-toolkit/object';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { stringsOf, tryParseJson } from '../../../core/json';
import type { Target } from '../../../core/target';
import type { Refusal } from '../../../protocol/change-set';
import { isFromTakeOver } from '../../../providers/take-over/retained-template';
import { ssmNameIn } from '../../../secrets/references';
import { plainSsmReferences } from '../../../secrets/tokens';
import { type DeployedStack, importsFrom } from './deployed-tree';

// What keeps CloudFormation from letting go of a stack, or would make it change a resource on the way.

export const blocked = (message: string, stackName?: string, logicalId?: string): Refusal => ({
  code: 'IMPORT_FAILED',
  message,
  stackName,
  logicalId,
});

/** The `aws` command ignores AWS_ENDPOINT_URL for some services, so advice passes it on. */
const aws = (target: Target, command: string, { StackName }: Stack): string =>
  `\`aws cloudformation ${command} --stack-name ${StackName} --region ${target.environment.region} ` +
  `\${AWS_ENDPOINT_URL:+--endpoint-url=$AWS_ENDPOINT_URL}\``;

const STABLE = /^(CREATE|UPDATE|UPDATE_ROLLBACK|IMPORT|IMPORT_ROLLBACK)_COMPLETE$/;

function remedyFor(target: Target, stack: Stack, status: string): string {
  if (status.endsWith('_IN_PROGRESS')) return 'Wait until that has ended.';
  if (status === 'UPDATE_ROLLBACK_FAILED') return `Run ${aws(target, 'continue-update-rollback', stack)} first.`;
  if (status === 'UPDATE_FAILED') return `Finish the update, or run ${aws(target, 'rollback-stack', stack)}.`;
  return `It cannot be updated, so delete it with ${aws(target, 'delete-stack', stack)}, and deploy the app anew.`;
}

/** An update that an earlier try of the take-over started is waited for by the run. */
export function checkStable(target: Target, { description, template }: DeployedStack): Refusal[] {
  const { StackName, StackStatus: status = '', ParentId } = description;
  if (ParentId) return [blocked(`${StackName} is nested in ${ParentId.split('/')[1]}. Take over its root stack.`)];
  if (STABLE.test(status) || (/^UPDATE_.*IN_PROGRESS$/.test(status) && isFromTakeOver(template))) return [];
  return [blocked(`CloudFormation's stack ${StackName} is in ${status}. ${remedyFor(target, description, status)}`)];
}

function checkUnprotected(target: Target, { description }: DeployedStack): Refusal[] {
  if (!description.EnableTerminationProtection) return [];
  const command = aws(target, 'update-termination-protection --no-enable-termination-protection', description);
  const message =
    `CloudFormation's stack ${description.StackName} has termination protection, so it cannot be deleted. ` +
    `Run ${command}. The app's own terminationProtection holds after the take-over.`;
  return [{ code: 'STACK_PROTECTED', message }];
}

const ALLOW_ALL = { Effect: 'Allow', Action: 'Update:*', Principal: '*', Resource: '*' };
const only = (value: string): z.ZodType => z.union([z.literal(value), z.tuple([z.literal(value)])]);
const allowsAll = z.strictObject({
  Sid: z.unknown().optional(),
  Effect: z.literal('Allow'),
  Action: only('Update:*'),
  Principal: only('*'),
  Resource: only('*'),
});
const harmlessPolicy = z.object({ Statement: z.union([allowsAll, z.array(allowsAll).min(1)]) });

/** Lifting it is the user's decision, because nothing takes its place. */
async function checkNoPolicy(target: Target, { stackId, description }: DeployedStack): Promise<Refusal[]> {
  const command = new GetStackPolicyCommand({ StackName: stackId });
  const { StackPolicyBody } = await target.client(CloudFormationClient).send(command);
  if (!StackPolicyBody || harmlessPolicy.safeParse(tryParseJson(StackPolicyBody)).success) return [];
  const lift = `set-stack-policy --stack-policy-body '${JSON.stringify({ Statement: [ALLOW_ALL] })}'`;
  return [
    blocked(
      `CloudFormation's stack ${description.StackName} has a stack policy, and cdkplane enforces none. ` +
        `To give that protection up, run ${aws(target, lift, description)}.`,
    ),
  ];
}

async function checkNotImported(
  target: Target,
  tree: readonly DeployedStack[],
  goneByThen: readonly string[],
): Promise<Refusal[]> {
  const imports = (await importsFrom(target, tree)).filter(({ importer }) => !goneByThen.includes(importer));
  return imports.map(({ sourceStack, exportName, importer }) => ({
    code: 'EXPORT_IN_USE',
    message:
      `CloudFormation's stack ${importer} imports ${exportName} from ${sourceStack}, and cannot import it from ` +
      'cdkplane. Take that stack over first or in the same command, or remove its import.',
  }));
}

function parameterNamed(target: Target, Name: string): Promise<Parameter | undefined> {
  const reply = target.client(SSMClient).send(new GetParameterCommand({ Name }));
  return unlessMissing(reply).then((found) => found?.Parameter);
}

/** Any update makes CloudFormation read SSM again, and apply what has changed there. That can replace an instance. */
async function checkSsmUnchanged(target: Target, stack: DeployedStack, deployedAt: number): Promise<Refusal[]> {
  const { description, template, stackName } = stack;
  const used = pick(template, ['Resources', 'Outputs', 'Conditions']);
  const words = new Set([...stringsOf(used)].flatMap((text) => text.split(/[^A-Za-z0-9]+/)));
  const changed: string[] = [];
  for (const { ParameterKey = '', ParameterValue: name = '', ResolvedValue } of description.Parameters ?? []) {
    if (ResolvedValue === undefined || !words.has(ParameterKey) || /^\*+$/.test(name)) continue;
    if ((await parameterNamed(target, name))?.Value !== ResolvedValue) changed.push(name);
  }
  for (const name of new Set(plainSsmReferences(used).flatMap((reference) => ssmNameIn(reference) ?? []))) {
    if (name.includes('${')) continue;
    const modifiedAt = (await parameterNamed(target, name))?.LastModifiedDate?.getTime() ?? Infinity;
    if (modifiedAt > deployedAt) changed.push(name);
  }
  return changed.map((name) =>
    blocked(
      `The SSM parameter ${name} has changed since CloudFormation deployed ${stackName}, and the update that sets ` +
        'Retain would apply that change. Apply it with `cdk deploy --force` first, or put the old value back.',
    ),
  );
}

/** `goneByThen` are the stacks that the same execution takes over first. */
export async function findObstacles(
  target: Target,
  tree: readonly DeployedStack[],
  goneByThen: readonly string[],
): Promise<Refusal[]> {
  const deployedAt = Math.max(
    ...tree.map(({ description: { CreationTime, LastUpdatedTime = CreationTime }, resources }) =>
      Math.max(LastUpdatedTime?.getTime() ?? 0, ...resources.map(({ updatedAt }) => updatedAt)),
    ),
  );
  const found = tree.slice(0, 1).flatMap((root) => checkUnprotected(target, root));
  for (const stack of tree) {
    found.push(...(await checkNoPolicy(target, stack)), ...(await checkSsmUnchanged(target, stack, deployedAt)));
  }
  return [...found, ...(await checkNotImported(target, tree, goneByThen))];
}
