import {
  type Budget,
  BudgetsClient,
  type Notification,
  paginateDescribeNotificationsForBudget,
  paginateDescribeSubscribersForNotification,
  type Spend,
} from '@aws-sdk/client-budgets';
import { mapValues } from 'es-toolkit/object';
import { collect } from '../../../core/collect';
import { type Json, type JsonObject, own, same } from '../../../core/json';
import { fieldsOf } from '../../../resource-types/claims/reading';
import type { LiveProperties, ProviderContext } from '../../contract';
import { inShapeOf } from '../../kit/from-api';
import { comparedIf } from '../../kit/spelling';
import { budget, date } from './budget-properties';

/** `declared` is the `Budget` property as the template spells it. */
export function liveBudget(live: Budget, declared: JsonObject): LiveProperties {
  // Budgets returns an amount of 100 as "100.0".
  const spend = ({ Amount, Unit }: Spend, wanted: Json | undefined): object => ({
    Amount: Number(fieldsOf(wanted).Amount) === Number(Amount) ? fieldsOf(wanted).Amount : Amount,
    Unit,
  });
  const time = (name: 'Start' | 'End'): unknown => {
    const [wanted, found] = [fieldsOf(declared.TimePeriod)[name], live.TimePeriod?.[name]];
    return date.safeParse(wanted).data?.getTime() === found?.getTime() ? wanted : found?.toISOString();
  };
  // Budgets works out the limit of a budget that adjusts itself or follows a plan.
  const hasFixedLimit = !live.AutoAdjustData && !declared.PlannedBudgetLimits;
  return {
    ...inShapeOf(budget.shape, live),
    BudgetLimit: comparedIf(hasFixedLimit, live.BudgetLimit && spend(live.BudgetLimit, declared.BudgetLimit)),
    CostFilters: mapValues(live.CostFilters ?? {}, (values, name) => {
      const wanted = own(fieldsOf(declared.CostFilters), name);
      return same([String(wanted)], values) ? wanted : values;
    }),
    PlannedBudgetLimits: mapValues(live.PlannedBudgetLimits ?? {}, (limit, start) =>
      spend(limit, own(fieldsOf(declared.PlannedBudgetLimits), start)),
    ),
    TimePeriod: { Start: time('Start'), End: time('End') },
  };
}

export async function liveNotifications(context: ProviderContext, BudgetName: string): Promise<LiveProperties[]> {
  const config = { client: context.client(BudgetsClient) };
  const address = { AccountId: context.environment.account, BudgetName };
  const pages = await collect(paginateDescribeNotificationsForBudget(config, address));
  const found: LiveProperties[] = [];
  for (const { NotificationState: _, ...live } of pages.flatMap(({ Notifications }) => Notifications ?? [])) {
    const Notification: Notification = { ThresholdType: 'PERCENTAGE', ...live };
    const lists = await collect(paginateDescribeSubscribersForNotification(config, { ...address, Notification }));
    found.push({ Notification, Subscribers: lists.flatMap(({ Subscribers }) => Subscribers ?? []) });
  }
  return found;
}
