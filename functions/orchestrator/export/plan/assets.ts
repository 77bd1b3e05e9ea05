import { mapValues } from 'es-toolkit/object';
import type { Environment } from '../../../core/environment';
import { isObject, type Json, type JsonObject, own, stringsOf } from '../../../core/json';
import type { ResourceTypeInfo } from '../../../resource-types/type-info';
import type { AssetStorage } from '../../../store/backend';
import { sectionOf } from '../../../template/structure';

// A release's template names our asset storage, and that of the next `cdk deploy` names the CDK's. CloudFormation is
// told where each asset really is, so that this deploy moves a resource and its permissions together. The exception is
// a file that is read once, when a resource is created: another bucket there would replace the resource.

export interface AssetPlaces {
  environment: Environment;
  ours: AssetStorage;
  /** The bucket of `cdk bootstrap`, if the template is the CDK's. */
  bootstrapBucket?: string;
  /** Of a stack that was taken over: from each name of the CDK's that its resources may still use, to ours. */
  inherited: Readonly<Record<string, string>>;
}

const BUCKET_FIELD = /^(S3)?Bucket(Name)?$/;

/** The SSM parameter that `cdk bootstrap` makes, if the template needs it. */
export function bootstrapParameterOf(template: JsonObject): string | undefined {
  const declared = own(sectionOf(template, 'Parameters'), 'BootstrapVersion');
  return isObject(declared) && typeof declared.Default === 'string' ? declared.Default : undefined;
}

export function bootstrapBucketOf(template: JsonObject, { account, region }: Environment): string | undefined {
  const [, qualifier] = /^\/cdk-bootstrap\/([\w-]+)\/version$/.exec(bootstrapParameterOf(template) ?? '') ?? [];
  return qualifier && `cdk-${qualifier}-assets-${account}-${region}`;
}

const wholeName = (name: string): RegExp => new RegExp(`(?<![\\w-])${name.replaceAll('.', '\\.')}(?![\\w-])`, 'g');

/** User data holds its assets' locations in base64. */
export function mentions(value: unknown, name: string): boolean {
  const texts = [...stringsOf(value)].flatMap((text) => [text, Buffer.from(text, 'base64').toString('latin1')]);
  return texts.some((text) => wholeName(name).test(text));
}

/** In `Fn::Sub` the name gets its placeholders back, so that `cdk diff` shows no change. */
function renamed(value: Json, from: string, to: string, environment: Environment, key?: string): Json {
  if (Array.isArray(value)) return value.map((item) => renamed(item, from, to, environment));
  if (isObject(value)) return mapValues(value, (item, field) => renamed(item, from, to, environment, String(field)));
  if (typeof value !== 'string') return value;
  const suffix = `${environment.account}-${environment.region}`;
  const name = key === 'Fn::Sub' ? to.replace(suffix, () => '${AWS::AccountId}-${AWS::Region}') : to;
  return value.replace(wholeName(from), () => name);
}

/** Whether the recorded value of a create-only property is the location of a file in this bucket. */
function isFileIn(value: Json | undefined, bucket: string): boolean {
  if (!isObject(value)) return false;
  return Object.entries(value).some(([key, item]) =>
    BUCKET_FIELD.test(key) ? item === bucket : isFileIn(item, bucket),
  );
}

/** One resource's declared properties, with the asset locations that CloudFormation is to have. */
export function withAssetLocations(
  declared: JsonObject,
  recorded: JsonObject,
  { createOnly }: ResourceTypeInfo,
  { environment, ours, bootstrapBucket, inherited }: AssetPlaces,
): JsonObject {
  return mapValues(declared, (value, name) => {
    const live = own(recorded, String(name));
    const used = Object.entries(inherited).filter(([theirs]) => mentions(live, theirs));
    // After a take-over a policy covers both places, which no template says.
    if (live !== undefined && used.some(([, to]) => mentions(live, to))) return live;
    const isReadOnce = createOnly.some(([first]) => first === name) && isFileIn(live, ours.bucket);
    if (bootstrapBucket && isReadOnce) used.push([bootstrapBucket, ours.bucket]);
    return used.reduce((result, [theirs, from]) => renamed(result, from, theirs, environment), value);
  });
}
