import { shortName } from '../../../resource-types/claims/lambda';
import { asDeclared, sameOnce } from '../../kit/spelling';

/** A template may give a function's name, its partial ARN or its ARN. */
export const functionAsDeclared = (declared: string | undefined, live: string | undefined): string | undefined =>
  asDeclared(declared, live, sameOnce(shortName));
