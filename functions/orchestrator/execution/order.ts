import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import type { StackRequest } from '../planning/request';

/** By stack, those that must be done before it. All are qualified names. */
export type Dependencies = ReadonlyMap<string, readonly string[]>;

export function dependsOn(dependencies: Dependencies, stackName: string, other: string): boolean {
  const reached = new Set([stackName]);
  for (const name of reached) for (const next of dependencies.get(name) ?? []) reached.add(next);
  return reached.has(other);
}

/** Groups names so that each comes after all that it depends on. Dependencies outside the map are taken as met. */
export function inWaves(dependencies: Dependencies): string[][] {
  const left = new Map(dependencies);
  const waves: string[][] = [];
  while (left.size > 0) {
    const wave = [...left]
      .filter(([name, needs]) => !needs.some((need) => need !== name && left.has(need)))
      .map(([name]) => name);
    if (wave.length === 0) {
      throw new CdkplaneError(
        'INVALID_INPUT',
        `The stacks ${[...left.keys()].join(', ')} depend on each other in a cycle. Name them one at a time.`,
      );
    }
    for (const name of wave) left.delete(name);
    waves.push(wave);
  }
  return waves;
}

export function arrange(requests: readonly StackRequest[], dependencies: Dependencies): StackRequest[][] {
  return inWaves(dependencies).map((wave) => requests.filter((request) => wave.includes(qualifiedName(request))));
}
