import { environmentUri } from '../functions/core/environment';
import { CdkplaneError } from '../functions/core/errors';
import { parseEnvironments } from '../infra/environments';
import type { ControlPlaneProps } from '../infra/props';
import type { LatencyOptions } from './gateway/latency';
import type { Template } from './stack/template';

export interface LocalCloudOptions extends LatencyOptions {
  /** @default any free port */
  port?: number;
  /**
   * Invocations beyond this many at once are throttled.
   * @default 1000
   */
  lambdaConcurrency?: number;
  /**
   * Other services see a new role, permission or EC2 resource only after this many seconds.
   * @default 0
   */
  propagationDelaySeconds?: number;
  /**
   * Whether calls beyond AWS's documented rates are throttled.
   * @default false
   */
  rateLimits?: boolean;
  /**
   * Whether calls are checked against the control plane's roles.
   * @default true
   */
  iam?: boolean;
  /**
   * Whether every call, invocation and execution is kept until `reset()`, for a test to read. A cloud that runs for
   * long turns this off: it then keeps no call or invocation, and only the latest executions.
   * @default true
   */
  keepRecords?: boolean;
  /** The construct's properties, as far as they are plain JSON. With `false` the account starts empty. */
  plane?: ControlPlaneProps | false;
  /** The URIs of environments to set up as targets, and to list in the control plane. */
  environments?: readonly string[];
  /** Changes the synthesized template, in place, before it is installed. */
  editTemplate?(template: Template): void;
}

/** The properties of the built-in control plane, if there is one. */
export function planeOf({ plane = {}, environments = [] }: LocalCloudOptions): ControlPlaneProps | undefined {
  const { environments: listed = [] } = plane || {};
  const uris = parseEnvironments([...listed, ...environments], 'environments');
  if (uris.length === 0) return plane || undefined;
  if (plane) return { ...plane, environments: uris.map(environmentUri) };
  throw new CdkplaneError(
    'INVALID_INPUT',
    'environments needs the built-in control plane. Use `cdkplane install --target`.',
  );
}
