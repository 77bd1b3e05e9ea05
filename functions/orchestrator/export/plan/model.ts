import * as z from 'zod';
import { exportedResourceSchema } from '../../../protocol/export';
import { defineMessage } from '../../../protocol/message';
import { WORK_FOLDERS } from '../../../store/keys';

/** The one resource of a stack that has been created and has yet to import anything. */
export const PLACEHOLDER = 'CdkplaneExportPlaceholder';

const texts = z.record(z.string(), z.string());

const importSchema = z.object({ logicalId: z.string(), type: z.string(), identifier: texts });

const stepSchema = z.object({
  /** Our name for the stack. */
  stackName: z.string(),
  action: z.enum(['create', 'import', 'update']),
  /** In the asset bucket. */
  templateKey: z.string(),
  /** NoEcho values are encrypted. */
  parameters: texts,
  tags: texts,
  imports: z.array(importSchema).default([]),
  /** The nested stacks that it imports, from logical id to our name. Their ids are known only once they exist. */
  nested: texts.default({}),
  /** The logical ids that the stack must have afterwards. */
  adds: z.array(z.string()),
});
/** One operation of CloudFormation on one stack. */
export type ExportStep = z.output<typeof stepSchema>;

const planSchema = z.object({
  /** Each leaves every resource with the policy Retain, so that deleting the stacks undoes them. */
  steps: z.array(stepSchema),
  /** The update that gives the resources their own policies back. */
  last: stepSchema,
  terminationProtection: z.boolean(),
  resources: z.array(exportedResourceSchema),
  warnings: z.array(z.string()),
});
export type ExportPlan = z.output<typeof planSchema>;

export const exportPlanFormat = defineMessage(planSchema);

/** In the work bucket. */
export const exportPlanKey = (exportId: string): string => `${WORK_FOLDERS.requests}${exportId}/_export.json`;
