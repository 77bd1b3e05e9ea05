import type { Export, Output } from '@aws-sdk/client-cloudformation';
import type { Stack } from './stack';

/** The exports of a region's stacks, and the rules that keep them in place while they are used. */
export class Exports {
  constructor(private readonly stacks: readonly Stack[]) {}

  all(): Export[] {
    return this.stacks.flatMap(({ id, outputs }) =>
      outputs.flatMap(({ ExportName: Name, OutputValue: Value }) =>
        Name ? { ExportingStackId: id, Name, Value } : [],
      ),
    );
  }

  valueOf(name: string): string | undefined {
    return this.all().find(({ Name }) => Name === name)?.Value;
  }

  importersOf(name: string): Stack[] {
    return this.stacks.filter(({ status, submission }) => {
      return !['DELETE_COMPLETE', 'ROLLBACK_COMPLETE'].includes(status) && submission?.imports.includes(name);
    });
  }

  /** Why the stack cannot have these outputs in place of its own, if it cannot. */
  conflictOf(stack: Stack, outputs: Output[]): string | undefined {
    for (const { ExportName: name } of outputs) {
      const rival = this.stacks.find((other) => {
        return name && other !== stack && other.outputs.some(({ ExportName }) => ExportName === name);
      });
      if (rival) return `Export with name ${name} is already exported by stack ${rival.name}`;
    }
    for (const { ExportName: name, OutputValue } of stack.outputs) {
      const next = outputs.find(({ ExportName }) => ExportName === name);
      if (!name || next?.OutputValue === OutputValue) continue;
      const users = this.importersOf(name).map((user) => user.name);
      if (users.length === 0) continue;
      return `Cannot ${next ? 'update' : 'delete'} export ${name} as it is in use by ${users.join(', ')}.`;
    }
    return undefined;
  }
}
