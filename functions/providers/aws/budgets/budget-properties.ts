import type {
  AutoAdjustType,
  BudgetType,
  ComparisonOperator,
  Expression,
  Metric,
  NotificationType,
  SubscriptionType,
  ThresholdType,
  TimeUnit,
} from '@aws-sdk/client-budgets';
import * as z from 'zod';
import { isObject } from '../../../core/json';
import { choice, decimal, flag, integer, tagList, text, texts } from '../../kit/values';

const spend = z.object({ Amount: text, Unit: text });

/** Templates give seconds since 1970, or a date. */
export const date = text
  .transform((value) => new Date(/^\d+(\.\d+)?$/.test(value) ? Number(value) * 1_000 : value))
  .pipe(z.date('expected a date, or seconds since 1970'));

const costTypes = z
  .object({
    IncludeCredit: flag,
    IncludeDiscount: flag,
    IncludeOtherSubscription: flag,
    IncludeRecurring: flag,
    IncludeRefund: flag,
    IncludeSubscription: flag,
    IncludeSupport: flag,
    IncludeTax: flag,
    IncludeUpfront: flag,
    UseAmortized: flag,
    UseBlended: flag,
  })
  .partial();

export const budget = z
  .object({
    AutoAdjustData: z.object({
      AutoAdjustType: choice<AutoAdjustType>(),
      HistoricalOptions: z.object({ BudgetAdjustmentPeriod: integer }).optional(),
    }),
    BillingViewArn: text,
    BudgetLimit: spend,
    BudgetName: text,
    CostFilters: z.record(z.string(), z.union([texts, text.transform((value) => [value])])),
    CostTypes: costTypes,
    // An expression nests to any depth, and the API takes it exactly as templates write it.
    FilterExpression: z.custom<Expression>(isObject, 'expected a JSON object'),
    Metrics: z.array(choice<Metric>()),
    PlannedBudgetLimits: z.record(z.string(), spend),
    TimePeriod: z.object({ End: date, Start: date }).partial(),
  })
  .partial()
  .extend({ BudgetType: choice<BudgetType>(), TimeUnit: choice<TimeUnit>() });

const notification = z.object({
  Notification: z.object({
    ComparisonOperator: choice<ComparisonOperator>(),
    NotificationType: choice<NotificationType>(),
    Threshold: decimal,
    ThresholdType: choice<ThresholdType>().optional(),
  }),
  Subscribers: z.array(z.object({ Address: text, SubscriptionType: choice<SubscriptionType>() })),
});

export const properties = {
  Budget: budget,
  NotificationsWithSubscribers: z.array(notification).optional(),
  ResourceTags: tagList.optional(),
};
