import { BudgetsClient, DescribeBudgetCommand, DescribeNotificationsForBudgetCommand } from '@aws-sdk/client-budgets';
import type { Case } from '../../harness/case';

const Budget = { BudgetType: 'COST', TimeUnit: 'MONTHLY', BudgetLimit: { Amount: 100, Unit: 'USD' } };

const warningAt = (Threshold: number) => ({
  Notification: {
    ComparisonOperator: 'GREATER_THAN',
    NotificationType: 'ACTUAL',
    Threshold,
    ThresholdType: 'PERCENTAGE',
  },
  Subscribers: [{ Address: 'team@example.com', SubscriptionType: 'EMAIL' }],
});

const everything = {
  ...Budget,
  AutoAdjustData: { AutoAdjustType: 'HISTORICAL', HistoricalOptions: { BudgetAdjustmentPeriod: 3 } },
  BillingViewArn: 'arn:view',
  BudgetName: 'declared',
  CostFilters: { Service: ['AWS Lambda'] },
  CostTypes: {
    IncludeCredit: true,
    IncludeDiscount: true,
    IncludeOtherSubscription: true,
    IncludeRecurring: true,
    IncludeRefund: true,
    IncludeSubscription: true,
    IncludeSupport: true,
    IncludeTax: true,
    IncludeUpfront: true,
    UseAmortized: true,
    UseBlended: true,
  },
  FilterExpression: { Not: { Dimensions: { Key: 'SERVICE', Values: ['AWS Lambda'] } } },
  Metrics: ['UnblendedCost'],
  PlannedBudgetLimits: { 1700000000: { Amount: 5, Unit: 'USD' } },
  TimePeriod: { Start: '1700000000', End: '2087-06-15T00:00:00Z' },
};

const budget: Case = {
  type: 'AWS::Budgets::Budget',
  notOnAws: "a budget watches the whole account's spending, and sends email",
  arrange({ name: BudgetName, environment, client }) {
    const address = { AccountId: environment.account, BudgetName };
    const warning = (Threshold: number) => ({
      properties: { Budget, NotificationsWithSubscribers: [warningAt(Threshold)] },
      live: { BudgetName, BudgetLimit: { Amount: '100' }, thresholds: [Threshold] },
    });
    return {
      async observe() {
        const budgets = client(BudgetsClient);
        const { Budget } = await budgets.send(new DescribeBudgetCommand(address));
        const { Notifications = [] } = await budgets.send(new DescribeNotificationsForBudgetCommand(address));
        return { ...Budget, thresholds: Notifications.map(({ Threshold }) => Threshold) };
      },
      created: warning(80),
      updated: {
        properties: {
          ...warning(90).properties,
          Budget: { ...Budget, BudgetLimit: { Amount: 200, Unit: 'USD' }, TimePeriod: everything.TimePeriod },
          ResourceTags: [{ Key: 'team', Value: 'b' }],
        },
        live: { BudgetLimit: { Amount: '200' }, thresholds: [90] },
      },
      reduced: { properties: { Budget }, live: { BudgetLimit: { Amount: '100' }, thresholds: [] } },
      variants: [{ Budget: everything, ResourceTags: [{ Key: 'team', Value: 'a' }] }],
    };
  },
};

export const cases = [budget];
