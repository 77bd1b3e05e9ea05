import * as z from 'zod';
import type { TargetSettings } from '../../infra/targets/stacks';
import { NONE, parseFlags, refuseFlags, settingsSchema } from '../install/settings';

const UPLOADER = /^arn:[\w-]+:iam::\d{12}:(role|user)\/\S+$/;
/** This flag value removes the limit that an earlier install put on uploaders. */
const ANY = 'any';

export const targetSettingsSchema = settingsSchema
  .pick({ provisioningPolicy: true, permissionsBoundary: true, readPolicy: true })
  .extend({
    trust: z
      .string()
      // The console shows an account's id with hyphens.
      .overwrite((id) => id.trim().replace(/^(\d{4})-(\d{4})-(\d{4})$/, '$1$2$3'))
      .regex(/^\d{12}$/, "expected the 12 digits of the control plane's account"),
    uploader: z
      .array(z.string())
      .refine(
        (arns) => String(arns) === ANY || arns.every((arn) => UPLOADER.test(arn)),
        `expected the ARN of an IAM role or user, or only "${ANY}"`,
      )
      .optional(),
  });

/** Returns only the settings that were given as flags. One that a flag removes is there, as `undefined`. */
export function givenTargetSettings(options: object): Partial<TargetSettings> {
  const others = [...settingsSchema.keyof().options, 'removeEnvironment'].filter(
    (field) => !(field in targetSettingsSchema.shape),
  );
  refuseFlags(options, others, 'is a setting of the control plane, and does not go with --target');
  const given = parseFlags(targetSettingsSchema.partial(), options);
  return {
    ...given,
    ...(given.permissionsBoundary === NONE && { permissionsBoundary: undefined }),
    ...(given.readPolicy && { readPolicy: given.readPolicy.filter((arn) => arn !== NONE) }),
    ...(String(given.uploader) === ANY && { uploader: undefined }),
  };
}
