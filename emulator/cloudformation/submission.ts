import { EC2 } from '@aws-sdk/client-ec2';
import { S3 } from '@aws-sdk/client-s3';
import { SSM } from '@aws-sdk/client-ssm';
import { mapValues, omit } from 'es-toolkit/object';
import { parseS3Location } from '../../functions/assembly/s3-location';
import { unlessMissing } from '../../functions/core/aws-errors';
import { CdkplaneError } from '../../functions/core/errors';
import { isObject, type Json, type JsonObject, own, same, tryParseJson } from '../../functions/core/json';
import type { Target } from '../../functions/core/target';
import { compileStack } from '../../functions/template/compile';
import type { CompiledStack, Lookups, Template } from '../../functions/template/model';
import { parseTemplate } from '../../functions/template/read/parse';
import { sectionOf, usesTransforms } from '../../functions/template/structure';
import { requireCapabilities } from './rules/capabilities';
import { type Input, unsupported, validationError } from './wire';

export const CDK_METADATA = 'AWS::CDK::Metadata';
/** The compiler drops the CDK's metadata, which is a resource to CloudFormation, so it is compiled under this type. */
const KEPT_METADATA = 'AWS::CDK::KeptMetadata';
const LARGEST_BODY_BYTES = 51_200;
const LARGEST_TEMPLATE_BYTES = 2 ** 20;

/** What a call, or a nested stack's resource, asks a stack to be. */
export interface Request {
  template: { text: string } | { url: string };
  parameters: Record<string, string>;
  tags: Record<string, string>;
  capabilities: string[];
  roleArn?: string;
}

/** A request whose template has been read and compiled. Its parameters include the defaults. */
export interface Submission extends Omit<Request, 'template'> {
  text: string;
  body: JsonObject;
  /** What the SSM-typed parameters name. */
  resolved: Record<string, string>;
  /** The names of the exports that it uses. */
  imports: string[];
  compiled: CompiledStack;
}

/** A caller that sets one of these expects behaviour that is not here, so it is refused instead of ignored. */
const UNSUPPORTED_FLAGS = ['DisableRollback', 'ImportExistingResources', 'RetainExceptOnCreate'];

export function refuseUnsupportedOptions(input: Input): void {
  const flag = UNSUPPORTED_FLAGS.find((name) => input.optional(name) === 'true');
  if (flag) throw unsupported(flag);
  for (const name of ['OnFailure', 'OnStackFailure']) {
    if ((input.optional(name) ?? 'ROLLBACK') !== 'ROLLBACK') throw unsupported(name);
  }
}

/** CloudFormation does not take a change to the template's own `Metadata` or `Description` for an update. */
export function isSame(left: Submission, right: Submission): boolean {
  const essence = ({ body, tags, compiled }: Submission): unknown => [
    omit(body, ['Metadata', 'Description']),
    tags,
    compiled,
  ];
  return same(essence(left), essence(right));
}

export const tagsOf = (list: Record<string, Json | undefined>[]): Record<string, string> =>
  Object.fromEntries(list.map(({ Key, Value = '' }) => [String(Key), String(Value)]));

function templateIn(input: Input, previous?: Submission): Request['template'] {
  if (previous && input.optional('UsePreviousTemplate') === 'true') return { text: previous.text };
  const url = input.optional('TemplateURL');
  if (url) return { url };
  const text = input.required('TemplateBody');
  if (Buffer.byteLength(text) <= LARGEST_BODY_BYTES) return { text };
  throw validationError(
    "1 validation error detected: Value at 'templateBody' failed to satisfy constraint: " +
      `Member must have length less than or equal to ${LARGEST_BODY_BYTES}`,
  );
}

function parametersIn(input: Input, previous?: Submission): Record<string, string> {
  const entries = input.list('Parameters').map(({ ParameterKey = '', ParameterValue = '', UsePreviousValue }) => {
    const value = UsePreviousValue === 'true' ? own(previous?.parameters, ParameterKey) : ParameterValue;
    if (value !== undefined) return [ParameterKey, value];
    throw validationError(
      `Invalid input for parameter key ${ParameterKey}. Cannot specify usePreviousValue as true for a parameter key not in the previous template`,
    );
  });
  return Object.fromEntries(entries);
}

/** Tags and the role stay as they were, unless the call has them. */
export function requestIn(input: Input, previous?: Submission): Request {
  refuseUnsupportedOptions(input);
  return {
    template: templateIn(input, previous),
    parameters: parametersIn(input, previous),
    tags: input.has('Tags') ? tagsOf(input.list('Tags')) : (previous?.tags ?? {}),
    capabilities: input.texts('Capabilities'),
    roleArn: input.optional('RoleARN') ?? previous?.roleArn,
  };
}

async function textOf({ template }: Request, target: Target): Promise<string> {
  if ('text' in template) return template.text;
  // The URL only names an object in moto, and is never fetched. The CDK builds it from the local endpoint.
  const uri = template.url.replace(/^http:\/\/[^/]+\//, 's3://');
  const { bucket: Bucket, key: Key } = parseS3Location(uri, target.environment);
  const object = await unlessMissing(target.client(S3).getObject({ Bucket, Key }));
  if (!object?.Body) throw validationError('S3 error: The specified key does not exist.');
  const text = await object.Body.transformToString();
  if (Buffer.byteLength(text) <= LARGEST_TEMPLATE_BYTES) return text;
  throw validationError(`Template may not exceed ${LARGEST_TEMPLATE_BYTES} bytes in size.`);
}

const ssmValue = async (target: Target, Name: string): Promise<string | undefined> =>
  (await unlessMissing(target.client(SSM).getParameter({ Name })))?.Parameter?.Value;

function lookupsIn(target: Target, exported: (name: string) => string | undefined): Lookups {
  return {
    async availabilityZones(region) {
      const { AvailabilityZones = [] } = await target.inRegion(region).client(EC2).describeAvailabilityZones();
      return AvailabilityZones.flatMap(({ ZoneName }) => ZoneName ?? []);
    },
    ssmParameter: (name) => ssmValue(target, name),
    importValue: async (name) => exported(name) ?? Promise.reject(validationError(`No export named ${name} found.`)),
    accountValues: () => Promise.reject(unsupported('rules that search the account')),
    stackOutput: () => Promise.reject(unsupported('Fn::GetStackOutput')),
  };
}

/** The entries of a template's section, such as its resources. */
export const entriesOf = (
  body: JsonObject,
  section: 'Outputs' | 'Parameters' | 'Resources',
): Record<string, JsonObject> => mapValues(sectionOf(body, section), (entry) => (isObject(entry) ? entry : {}));

async function bind(
  body: JsonObject,
  given: Record<string, string>,
  target: Target,
): Promise<Pick<Submission, 'parameters' | 'resolved'>> {
  const declared = entriesOf(body, 'Parameters');
  const unknown = Object.keys(given).filter((name) => !own(declared, name));
  if (unknown.length > 0) throw validationError(`Parameters: [${unknown.join(', ')}] do not exist in the template`);
  const [parameters, resolved]: [Record<string, string>, Record<string, string>] = [{}, {}];
  for (const [name, { Default, Type }] of Object.entries(declared)) {
    const value = own(given, name) ?? Default?.toString();
    if (value === undefined) throw validationError(`Parameters: [${name}] must have values`);
    parameters[name] = value;
    if (!String(Type).startsWith('AWS::SSM::Parameter::Value')) continue;
    const found = await ssmValue(target, value);
    if (found === undefined) {
      throw validationError(`Unable to fetch parameters [${value}] from parameter store for this account.`);
    }
    resolved[name] = found;
  }
  return { parameters, resolved };
}

async function asValidationError<T>(read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof CdkplaneError ? validationError(`Template format error: ${error.message}`) : error;
  }
}

export function readTemplate(request: Request, target: Target): Promise<Template & { text: string }> {
  return asValidationError(async () => {
    const text = await textOf(request, target);
    return { ...parseTemplate(text, 'the template'), text };
  });
}

/** The template of a request, if it has transforms. */
export async function readUnprocessed(request: Request, target: Target): Promise<JsonObject | undefined> {
  const body = tryParseJson(await textOf(request, target));
  return isObject(body) && usesTransforms(body) ? body : undefined;
}

/** Reads and compiles a request for a stack. A template that cannot be deployed here is refused at once. */
export async function readSubmission(
  request: Request,
  stack: { name: string; id: string },
  target: Target,
  exported: (name: string) => string | undefined,
): Promise<Submission> {
  const { text, origin, body } = await readTemplate(request, target);
  if (text.includes('{{resolve:')) throw unsupported('dynamic references');
  return asValidationError(async () => {
    const declared = entriesOf(body, 'Resources');
    if (Object.keys(declared).length === 0) {
      throw validationError('Template format error: At least one Resources member must be defined.');
    }
    requireCapabilities(Object.values(declared), request.capabilities);
    const bound = await bind(body, request.parameters, target);
    const imports: string[] = [];
    const Resources = mapValues(declared, (it) => (it.Type === CDK_METADATA ? { ...it, Type: KEPT_METADATA } : it));
    const compiled = await compileStack(
      { origin, body: { ...body, Resources } },
      {
        environment: target.environment,
        stackName: stack.name,
        stackId: stack.id,
        parameters: bound.parameters,
        deferredParameters: [],
        lookups: lookupsIn(target, (name) => {
          imports.push(name);
          return exported(name);
        }),
        cipher: async () => ({ encrypt: String, decrypt: String }),
      },
    );
    for (const resource of Object.values(compiled.resources)) {
      if (resource.type === KEPT_METADATA) resource.type = CDK_METADATA;
    }
    return { ...omit(request, ['template']), ...bound, text, body, imports, compiled };
  });
}
