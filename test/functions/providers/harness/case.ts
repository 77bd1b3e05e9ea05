import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../../../functions/core/environment';
import type { JsonObject } from '../../../../functions/core/json';
import type { Identity } from '../../../../functions/providers/contract';
import type { Replies } from './drive';

/** The physical id of a case that gives no pattern is its world's name. */
export const CASE_NAME = /^case\d+$/;

/** What a case builds its scenario from. Each scenario gets a new one. */
export interface World {
  /** Unique, short, and of lower-case letters and digits only, so it is a valid name for anything. */
  name: string;
  environment: Environment;
  /** Whether this is `npm run test:aws`. The stages must then be valid on AWS, and safe in someone's account. */
  isReal: boolean;
  /** Creates a prerequisite through its own provider. */
  make(type: string, properties: JsonObject): Promise<Identity>;
  /** A plain client. What a case creates with it must have an entry in test/aws/contract/prerequisites.ts. */
  client<Client>(Constructor: new (config: object) => Client): Client;
}

export interface Stage {
  properties: JsonObject;
  /** What `observe` must then give, as `toMatchObject` judges it, except that `undefined` means absent. */
  live: object;
}

export interface Scenario {
  /** Reads the resource from moto. When it is gone: gives `undefined`, or throws a not-found error. */
  observe(identity: Identity): Promise<object | undefined>;
  created: Stage;
  /** Follows `created`. Left out only when nothing can change in place. */
  updated?: Stage;
  /** Follows `updated`, with the optional properties removed. `live` shows their defaults. */
  reduced?: Stage;
  /** What the drift check changes `updated` to by hand, when AWS cannot go back to `created`. */
  drifted?: JsonObject;
  /** More whole property sets, so that every handled path is set somewhere. They never reach moto. */
  variants?: JsonObject[];
  /** The keys of the claims that the stack holds during an update, for a provider that refuses all other settings. */
  ours?: string[];
  /** Replies in place of moto's, for operations that it lacks. */
  replies?: Replies;
  /** Replies for the check of handled paths, where moto's recorded reply (or else `{}`) will not do. */
  offlineReplies?: Replies;
}

/** One provider's part in the contract suite. Each service's cases.ts exports a list of these as `cases`. */
export interface Case {
  type: string;
  /** The shape of the physical id. By default it is the name that the case is given. */
  physicalId?: RegExp;
  /** Attributes that are stored for cdkd's sake, though CloudFormation has none of that name. */
  extraAttributes?: string[];
  /** Properties that CloudFormation has, though the specification lacks them. */
  extraProperties?: string[];
  /** Attributes that only the create's reply has. No read gives them, and a lost reply means a second create. */
  returnedOnce?: string[];
  /** Why `npm run test:aws` skips the case. */
  notOnAws?: string;
  /** Why a delete rightly leaves the resource as it is. */
  keptOnDelete?: string;
  /** Why there is no `reduced` stage, though an optional property changes in place. */
  notReduced?: string;
  /** Handled paths that rightly alter no request, each with the reason. */
  inert?: Record<string, string>;
  /** Top-level properties whose update rightly sends nothing, each with the reason. */
  silentOnUpdate?: Record<string, string>;
  /** Why a read can say only that the resource is unchecked. */
  neverChecked?: string;
  arrange(world: World): Scenario | Promise<Scenario>;
}

export function allCases(): Case[] {
  const folder = join(__dirname, '../aws');
  return readdirSync(folder).flatMap((service) => require(join(folder, service, 'cases.ts')).cases);
}
