import { serviceOf } from '../core/resource-types';

const GLOBAL = ['CloudFront', 'IAM', 'Route53'];

/** Whether resources of the type belong to an account as a whole, and to none of its regions. */
export const isGlobalService = (type: string): boolean => GLOBAL.includes(serviceOf(type));
