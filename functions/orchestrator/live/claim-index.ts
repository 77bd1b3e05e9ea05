import { type Claim, parentKey } from '../../resource-types/claims/claim';

const parentsOf = ({ parent, otherParent }: Claim): string[] => (otherParent ? [parent, otherParent] : [parent]);

/** Who claims which setting on each resource. A policy that another record puts on a role is not the role's drift. */
export class ClaimIndex<Holder> {
  private readonly byParent = new Map<string, { holder: Holder; key: string }[]>();

  add(holder: Holder, claims: readonly Claim[]): void {
    for (const claim of claims) {
      for (const parent of parentsOf(claim)) {
        const held = this.byParent.get(parent) ?? [];
        held.push({ holder, key: claim.key });
        this.byParent.set(parent, held);
      }
    }
  }

  /** What other holders claim on a resource, and on those that it has settings on. */
  ownedByOthers(self: Holder, physicalId: string, ownClaims: readonly Claim[]): string[] {
    const parents = new Set([parentKey(physicalId), ...ownClaims.map(({ parent }) => parent)]);
    const held = [...parents].flatMap((parent) => this.byParent.get(parent) ?? []);
    return [...new Set(held.filter(({ holder }) => holder !== self).map(({ key }) => key))];
  }
}
