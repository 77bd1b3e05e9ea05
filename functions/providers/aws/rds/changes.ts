import { omit, pick } from 'es-toolkit/object';
import { same } from '../../../core/json';
import { difference } from '../../kit/changes';
import type { Settings, State } from './database';

// Decides what a modify call sends. As in CloudFormation, most settings keep their value when their property is removed.

type Name = keyof Settings;

/** RDS refuses a change to one of these unless the call also has the others. */
const SENT_TOGETHER: Name[][] = [
  ['AllocatedStorage', 'Iops', 'StorageThroughput', 'StorageType'],
  ['Domain', 'DomainIAMRoleName'],
  ['ManageMasterUserPassword', 'MasterUserSecretKmsKeyId'],
  ['MonitoringInterval', 'MonitoringRoleArn'],
  [
    'DatabaseInsightsMode',
    'EnablePerformanceInsights',
    'PerformanceInsightsKMSKeyId',
    'PerformanceInsightsRetentionPeriod',
  ],
];

/** These steer a modify or have rules of their own, so a difference in them is not sent as it is. */
const NOT_COMPARED: Name[] = [
  'AllowMajorVersionUpgrade',
  'ApplyImmediately',
  'EnableCloudwatchLogsExports',
  'MasterUsername',
  'MasterUserPassword',
];

const PARAMETER_GROUPS: Name[] = ['DBClusterParameterGroupName', 'DBParameterGroupName', 'OptionGroupName'];

export const namesIn = (settings: Settings): Name[] =>
  (Object.keys(settings) as Name[]).filter((name) => settings[name] !== undefined);

/** Compares sizes and versions, such as `8.0.mysql_aurora.3.10.0`. It is false when either is missing. */
export const exceeds = (left: string | number | undefined, right: string | number | undefined): boolean =>
  left !== undefined && right !== undefined && String(left).localeCompare(String(right), 'en', { numeric: true }) > 0;

export const majorVersion = (engine = '', version = ''): string =>
  version.split('.', engine.includes('postgres') ? 1 : 2).join('.');

/**
 * Storage and versions only go up, and RDS raises both by itself, so a value that the database has passed is not sent.
 * One that the template lowers is sent, for RDS to refuse, unless this is a rollback.
 */
function withoutPassed(before: Settings, after: Settings, live: Settings, isRollback: boolean): Settings {
  const isPassed = (name: 'AllocatedStorage' | 'EngineVersion'): boolean =>
    exceeds(live[name], after[name]) && (isRollback || !exceeds(before[name], after[name]));
  const wanted = isPassed('AllocatedStorage') ? { ...after, AllocatedStorage: live.AllocatedStorage } : after;
  if (!isPassed('EngineVersion')) return wanted;
  // The groups of an older major version no longer fit.
  const isSameMajor = majorVersion(live.Engine, live.EngineVersion) === majorVersion(live.Engine, after.EngineVersion);
  return omit(wanted, isRollback && !isSameMajor ? ['EngineVersion', ...PARAMETER_GROUPS] : ['EngineVersion']);
}

/** The settings that go back to a default when their property is removed. */
function resets(before: Settings, after: Settings, live: Settings): Settings {
  const isRemoved = (name: Name): boolean => Boolean(before[name]) && after[name] === undefined;
  return {
    ...(isRemoved('ManageMasterUserPassword') && { ManageMasterUserPassword: false }),
    // A limit that equals the storage is how autoscaling is turned off.
    ...(isRemoved('MaxAllocatedStorage') && {
      MaxAllocatedStorage: Math.max(after.AllocatedStorage ?? 0, live.AllocatedStorage ?? 0),
    }),
  };
}

/** Sending an unchanged password would undo a rotation. */
function newPassword(before: Settings, after: Settings, live: Settings): string | undefined {
  if (live.ManageMasterUserPassword && !after.ManageMasterUserPassword) return after.MasterUserPassword;
  // After a failed delete, `before` lacks all that is unchanged. The user name shows that, since it cannot be added.
  const isUnrecorded = after.MasterUsername !== undefined && before.MasterUsername === undefined;
  const previous = before.MasterUserPassword ?? (isUnrecorded ? after.MasterUserPassword : undefined);
  return previous === after.MasterUserPassword ? undefined : after.MasterUserPassword;
}

function logExports(before: Settings, after: Settings, live: Settings): Settings {
  const exported = live.EnableCloudwatchLogsExports ?? [];
  const { added, removed } = difference(before.EnableCloudwatchLogsExports, after.EnableCloudwatchLogsExports);
  const EnableLogTypes = added.filter((log) => !exported.includes(log));
  const DisableLogTypes = removed.filter((log) => exported.includes(log));
  if (EnableLogTypes.length + DisableLogTypes.length === 0) return {};
  return { CloudwatchLogsExportConfiguration: { EnableLogTypes, DisableLogTypes } };
}

/** What the template changed and the database lacks. So the call can be repeated, and can undo one that failed. */
export function changesBetween(before: Settings, after: Settings, state: State, isRollback: boolean): Settings {
  const { settings: live, pending } = state;
  const wanted = { ...withoutPassed(before, after, live, isRollback), ...resets(before, after, live) };
  const isLacking = (name: Name): boolean => !same(wanted[name], live[name]) || pending[name] !== undefined;
  const changed = namesIn(wanted).filter(
    (name) => !NOT_COMPARED.includes(name) && !same(before[name], after[name]) && isLacking(name),
  );
  // RDS refuses a second change to the storage for hours, so CloudFormation's rollback leaves the IOPS too.
  const due = changed.filter((name) => !(isRollback && name === 'Iops'));
  const companions = SENT_TOGETHER.filter((group) => group.some((name) => due.includes(name))).flat();
  const appliesDeferred = before.ApplyImmediately === false && after.ApplyImmediately !== false;
  return {
    ...pick(wanted, [...due, ...companions]),
    ...logExports(before, after, live),
    MasterUserPassword: newPassword(before, after, live),
    ...(appliesDeferred && namesIn(pending).length > 0 && { ApplyImmediately: true }),
  };
}
