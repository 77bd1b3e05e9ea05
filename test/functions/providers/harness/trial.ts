import { unlessMissing } from '../../../../functions/core/aws-errors';
import type { JsonObject } from '../../../../functions/core/json';
import { sdkProviderFor } from '../../../../functions/providers/aws';
import type { Identity, SdkProvider } from '../../../../functions/providers/contract';
import { type Drift, detectDrift } from '../../../../functions/providers/drift';
import { type Account, onMoto } from './account';
import type { Case, Scenario, Stage, World } from './case';
import { canned, type Options, type Outcome, recordOf, succeeded, type Wire } from './drive';

let serial = 0;
const uniqueName = ({ namePrefix }: Account) => `${namePrefix}case${String(++serial).padStart(5, '0')}`;

export async function providerOf(type: string): Promise<SdkProvider> {
  const provider = await sdkProviderFor(type);
  if (!provider) throw new Error(`${type} has no provider`);
  return provider;
}

function createIn(account: Account, provider: SdkProvider, properties: JsonObject, options: Options) {
  const onTracked = (identity: Identity) => account.remember(provider.type, recordOf(identity, properties));
  return account.drive((context) => provider.create(properties, context), { ...options, onTracked });
}

export function newWorld(account = onMoto): World {
  const { environment, isReal, client } = account;
  return {
    name: uniqueName(account),
    environment,
    isReal,
    client,
    async make(type, properties) {
      const options = { resourceType: type, freshName: true, generatedName: uniqueName(account) };
      return succeeded(await createIn(account, await providerOf(type), properties, options));
    },
  };
}

/** AWS leaves out many an empty value that moto returns, and the other way round. */
const isBlank = (value) => value === undefined || value === '' || (Array.isArray(value) && value.length === 0);

/** The parts of the actual value that the expected one mentions. */
function projected(actual, expected, isReal: boolean) {
  if (isReal && isBlank(actual) && isBlank(expected)) return expected;
  if (Array.isArray(actual) && Array.isArray(expected)) {
    return actual.map((item, index) => projected(item, expected[index], isReal));
  }
  const isPlain = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isPlain(actual) || !isPlain(expected) || 'asymmetricMatch' in expected) return actual;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, projected(actual[key], expected[key], isReal)]));
}

/** One resource, with its own name and prerequisites. */
export class Trial {
  private constructor(
    readonly provider: SdkProvider,
    readonly scenario: Scenario,
    private readonly name: string,
    private readonly account: Account,
  ) {}

  static async of({ type, arrange }: Case, account = onMoto): Promise<Trial> {
    const world = newWorld(account);
    return new Trial(await providerOf(type), await arrange(world), world.name, account);
  }

  create(wires: Wire[] = [], freshName = false): Promise<Outcome<Identity>> {
    const { properties } = this.scenario.created;
    return createIn(this.account, this.provider, properties, { ...this.options(wires), freshName });
  }

  async update(identity: Identity, before: JsonObject, after: JsonObject, wires: Wire[] = []): Promise<Identity> {
    const { account, provider } = this;
    const existing = recordOf(identity, before);
    // An update that fails may have applied some of the new properties.
    account.remember(provider.type, recordOf(identity, after));
    const options = { ...this.options(wires), ours: this.scenario.ours };
    const change = succeeded(await account.drive((context) => provider.update(existing, after, context), options));
    const updated = { ...identity, ...change, attributes: { ...identity.attributes, ...change?.attributes } };
    account.remember(provider.type, recordOf(updated, after));
    return updated;
  }

  async delete(identity: Identity, properties: JsonObject, wires: Wire[] = []): Promise<void> {
    const { account, provider } = this;
    const existing = recordOf(identity, properties);
    const options = { ...this.options(wires), deleting: true };
    succeeded(await account.drive((context) => provider.delete(existing, context), options));
  }

  /** The attributes as the provider reads them for a record that has none. */
  async read(identity: Identity, properties: JsonObject): Promise<object> {
    const existing = recordOf({ physicalId: identity.physicalId }, properties);
    const read = async (context) => (await this.provider.readAttributes?.(existing, context)) ?? {};
    return succeeded(await this.account.drive(read, this.options([])));
  }

  exists(identity: Identity, properties: JsonObject, wires: Wire[] = []): Promise<Outcome<boolean | undefined>> {
    const existing = recordOf(identity, properties);
    return this.account.drive(async (context) => this.provider.exists?.(existing, context), this.options(wires));
  }

  /** Compares the resource with these properties, as a check for drift does. */
  drift(identity: Identity, properties: JsonObject, wires: Wire[] = []): Promise<Outcome<Drift>> {
    const existing = recordOf(identity, properties);
    return this.account.drive((context) => detectDrift({ layer: 'sdk', existing }, context), this.options(wires));
  }

  observe(identity: Identity): Promise<object | undefined> {
    return unlessMissing(this.scenario.observe(identity));
  }

  expectLive(identity: Identity, { live }: Stage): Promise<void> {
    const { eventually, isReal } = this.account;
    return eventually(async () => expect(projected(await this.observe(identity), live, isReal)).toEqual(live));
  }

  /** The resource is forgotten only once it is seen to be gone, because its delete is what is under test. */
  async expectGone(identity: Identity): Promise<void> {
    await this.account.eventually(async () => expect(await this.observe(identity)).toBeUndefined());
    this.account.forget(this.provider.type, identity.physicalId);
  }

  private options(wires: Wire[]): Options {
    return {
      wires: this.account.isMoto ? [...wires, canned(this.scenario.replies)] : wires,
      resourceType: this.provider.type,
      generatedName: this.name,
    };
  }
}
