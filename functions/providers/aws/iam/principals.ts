import type { Principal } from '../../../resource-types/claims/iam';
import type { PropertiesOf } from '../../kit/define';
import { eachAsDeclared, sameIgnoringCase } from '../../kit/spelling';
import { texts } from '../../kit/values';

// Roles, users and groups take policies alike, through a different command each.
// The calls go one after another, because IAM refuses concurrent changes to one entity.

export const principalLists = { Roles: texts.optional(), Users: texts.optional(), Groups: texts.optional() };

export type PrincipalLists = PropertiesOf<typeof principalLists>;

export function principalsOf({ Roles = [], Users = [], Groups = [] }: PrincipalLists): Principal[] {
  return [
    ...Roles.map((name): Principal => ({ kind: 'role', name })),
    ...Users.map((name): Principal => ({ kind: 'user', name })),
    ...Groups.map((name): Principal => ({ kind: 'group', name })),
  ];
}

/** The reverse of `principalsOf`. IAM ignores the case of names, so the declared spelling is kept. */
export function listsOf(principals: readonly Principal[], declared: PrincipalLists): PrincipalLists {
  const namesOf = (kind: Principal['kind'], wanted: string[] | undefined): string[] | undefined => {
    const names = principals.filter((principal) => principal.kind === kind).map(({ name }) => name);
    return eachAsDeclared(wanted, names, sameIgnoringCase);
  };
  return {
    Roles: namesOf('role', declared.Roles),
    Users: namesOf('user', declared.Users),
    Groups: namesOf('group', declared.Groups),
  };
}
