import { searchOf } from './api';

export interface StackAddress {
  stackName: string;
  region?: string;
  account?: string;
}

/** The parameters that tell a stack from others of its name, in the page's address and in a request. */
export const placeOf = ({ region, account }: StackAddress): Omit<StackAddress, 'stackName'> => ({ region, account });

const hash = (segments: string[], stack?: StackAddress): string =>
  `#/${segments.map(encodeURIComponent).join('/')}${searchOf(stack ? placeOf(stack) : {})}`;

export const links = {
  stacks: '#/',
  stack: (stack: StackAddress): string => hash(['stacks', stack.stackName], stack),
  run: (stack: StackAddress, runId: string): string => hash(['stacks', stack.stackName, 'runs', runId], stack),
  plans: '#/plans',
  plan: (planId: string): string => hash(['plans', planId]),
  gcReports: '#/gc',
  gcReport: (reportId: string): string => hash(['gc', reportId]),
};
