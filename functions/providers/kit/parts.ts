import { unlessMissing } from '../../core/aws-errors';
import type { JsonObject } from '../../core/json';
import type { ClientClass } from '../../core/target';
import type { Attributes, Existing, Identity, LiveProperties, Operations, ProviderContext } from '../contract';
import { returned } from './identity';
import { syncTags, type TagCalls, type Tags } from './tags';

export interface Sender {
  send: unknown;
}

/** `send` sends a command through the provider's `client`. */
export type ClientContext<Client extends Sender> = ProviderContext & { send: Client['send'] };

interface CreateContext<Reply> {
  /** Creates a resource with `foundBy: 'name'`. `describe` finds it, and `identify` or `attributes` identifies it. */
  createNamed(physicalId: string, create: () => Promise<Reply>): Promise<Identity>;
}

type Part<P, Client extends Sender, Result> = (
  resource: Existing<Partial<P>>,
  context: ClientContext<Client>,
) => Result;

/** `declared` is the properties as the template spells them, before the schema converts them. */
export type ReadResource<P> = Existing<Partial<P>> & { declared: JsonObject };

/**
 * What a provider declares so that its operations follow. An `exists` or `readAttributes` that it writes itself comes first.
 * `P` is the properties, `Live` is what `describe` gives, and `Reply` is the part of that which `identify` needs.
 */
export type Parts<P, Client extends Sender, Reply, Live extends Reply> = {
  client?: ClientClass<Client>;
  /** Reads the resource from AWS, which gives `exists`. A not-found error, `undefined` or `false` means it is gone. */
  describe?: Part<P, Client, Promise<Live | undefined | false>>;
  /** Whether AWS is deleting the resource. It then no longer exists, but its name is still taken. */
  isDeleting?(live: Live): boolean | undefined;
  /** The attributes that follow from the record alone. They give a `readAttributes` that makes no call. */
  attributes?: Part<P, Client, Attributes>;
  /** The identity in a reply from AWS. With `describe`, it gives `readAttributes`. */
  identify?(reply: Reply, context: ProviderContext): Identity;
  /** The calls that apply a change of the `Tags` property. They run after `update`, and see the new properties. */
  tags?: Part<P, Client, TagCalls>;
  create(properties: P, context: ClientContext<Client> & CreateContext<Reply>): Promise<Identity>;
  /** Leave it out when nothing but the tags can change in place. */
  update?(existing: Existing<Partial<P>>, after: P, context: ClientContext<Client>): ReturnType<Operations['update']>;
  exists?: Part<P, Client, Promise<boolean>>;
  readAttributes?: Part<P, Client, Promise<Attributes>>;
  /** The live properties, given what `describe` found. With `describe`, it gives `read`. */
  toProperties?(
    live: Live,
    resource: ReadResource<P>,
    context: ClientContext<Client>,
  ): LiveProperties | Promise<LiveProperties>;
  /** For a provider whose `describe` does not fit. Unlike there, a not-found error is not taken to mean that it is gone. */
  read?(resource: ReadResource<P>, context: ClientContext<Client>): Promise<LiveProperties | undefined>;
} & (
  | { delete: Part<P, Client, Promise<void>> }
  | {
      /** A delete for which any not-found error means success. */
      deleteIfExists: Part<P, Client, Promise<unknown>>;
      /** Makes the delete wait until `describe` no longer finds the resource. */
      waitUntilGone?: boolean;
    }
);

const tagsIn = (properties: object): Tags | undefined => (properties as { Tags?: Tags }).Tags;

/** Builds the operations of the provider contract from a provider's parts. */
export function operationsFrom<P extends object, Client extends Sender, Reply, Live extends Reply>(
  parts: Parts<P, Client, Reply, Live>,
): Omit<Operations<P, Partial<P>>, 'read'> & {
  read?(resource: ReadResource<P>, context: ProviderContext): Promise<LiveProperties | undefined>;
} {
  type Resource = Existing<Partial<P>>;
  type Context = ClientContext<Client>;
  const { client, describe, isDeleting, attributes, identify, tags, toProperties } = parts;

  function withSend(context: ProviderContext): Context {
    const send =
      client && ((command: unknown) => (context.client(client).send as (command: unknown) => unknown)(command));
    return Object.create(context, { send: { value: send } });
  }

  async function find(resource: Resource, context: Context): Promise<Live | undefined> {
    if (!describe) throw new TypeError('createNamed and waitUntilGone need the provider to have `describe`');
    return (await unlessMissing(describe(resource, context))) || undefined;
  }

  function createNamed(resource: Resource, create: () => Promise<Reply>, context: Context): Promise<Identity> {
    const known = { physicalId: resource.physicalId, ...(attributes && { attributes: attributes(resource, context) }) };
    const identityIn = (reply: Reply): Identity => identify?.(reply, context) ?? known;
    return context.create({
      foundBy: 'name',
      find: () => find(resource, context).then((live) => live && identityIn(live)),
      create: async () => identityIn(await create()),
    });
  }

  async function isThere(resource: Resource, context: Context): Promise<boolean> {
    const live = await find(resource, context);
    return live !== undefined && !isDeleting?.(live);
  }

  async function findAttributes(resource: Resource, context: Context): Promise<Attributes> {
    if (attributes) return attributes(resource, context);
    const live = returned((await describe?.(resource, context)) || undefined, 'resource');
    return identify?.(live, context).attributes ?? {};
  }

  async function findProperties(resource: ReadResource<P>, context: Context): Promise<LiveProperties | undefined> {
    const live = await find(resource, context);
    return live === undefined || isDeleting?.(live) ? undefined : toProperties?.(live, resource, context);
  }

  const {
    exists = describe && isThere,
    readAttributes = (attributes ?? (describe && identify)) && findAttributes,
    read = toProperties && findProperties,
  } = parts;
  return {
    create(properties, task) {
      const context = withSend(task);
      const named: CreateContext<Reply> = {
        createNamed: (physicalId, create) => createNamed({ physicalId, properties, attributes: {} }, create, context),
      };
      return parts.create(properties, Object.assign(context, named));
    },

    async update(existing, properties, task) {
      const context = withSend(task);
      const updated = await parts.update?.(existing, properties, context);
      const calls = tags?.({ ...existing, properties }, context);
      if (calls) await syncTags(context, tagsIn(existing.properties), tagsIn(properties), calls);
      return updated;
    },

    async delete(existing, task) {
      const context = withSend(task);
      if ('delete' in parts) return parts.delete(existing, context);
      const remove = async (): Promise<void> => void (await unlessMissing(parts.deleteIfExists(existing, context)));
      if (!parts.waitUntilGone) return remove();
      await context.call('delete', remove);
      await context.until('gone', async () => (await find(existing, context)) === undefined);
    },

    exists: exists && ((existing, task) => exists(existing, withSend(task))),
    readAttributes: readAttributes && ((existing, task) => readAttributes(existing, withSend(task))),
    read: read && ((existing, task) => read(existing, withSend(task))),
  };
}
