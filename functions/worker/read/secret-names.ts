// Nothing says that a value which someone typed by hand is a secret, so its place has to.

const SECRET =
  /passw|passphrase|pwd|secret|token|credential|authorization|userdata|connection.?string|(private|api|access|shared|license|signing).?key/i;
/** These name a secret, or say how it is used. */
const ABOUT_A_SECRET = /(arns?|ids?|name|type|mode|units|scopes|source|required)$/i;
const VARIABLES = /(Variables|^Environment|Arguments|Headers)$/;
const IDENTIFYING = /^(Key|Sid|Id|\w*Name)$/;
/** In a URL, a connection string or a command. */
const PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@|(password|secret|token)=\S/i;

/** Whether a property, a variable or a header of this name is known to hold secrets. */
export const isSecretName = (name: string): boolean => SECRET.test(name) && !ABOUT_A_SECRET.test(name);

/** Whether users choose the names below this one, and keep secrets under any of them. */
export const holdsVariables = (name: string): boolean => VARIABLES.test(name);

/** Whether the value only says which thing is meant. Removing an added item needs it. */
export const identifies = (name: string, value: string): boolean => IDENTIFYING.test(name) || value.startsWith('arn:');

export const holdsPassword = (value: string): boolean => PASSWORD.test(value);
