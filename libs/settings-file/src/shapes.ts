import { z, type ZodType } from 'zod';
import { SECRET_VARIABLE } from '#domain';

export const text = z.string('must be text');
export const flag = z.stringbool({
  truthy: ['true', 'yes', 'on'],
  falsy: ['false', 'no', 'off'],
  error: 'must be true or false',
});
const NO_NUMBER = 'must be a number, such as 10 or 2.5';
export const number = z
  .string(NO_NUMBER)
  .regex(/^-?(\d+(\.\d*)?|\.\d+)(e-?\d+)?$/i, NO_NUMBER)
  .transform(Number);
export const texts = listOf(text);
export const secretVariable = text.regex(SECRET_VARIABLE, 'must name a variable that starts with SUTURE_SECRET_');

export function listOf<Item>(item: ZodType<Item>): ZodType<Item[]> {
  return z.array(item, 'must be a list; [] is an empty one');
}

export function oneOf<Word extends string>(words: readonly Word[]): ZodType<Word> {
  const error = `must be one of ${words.join(', ')}`;
  const spelled = z.string(error).transform((given) => given.toLowerCase().replaceAll('_', '-'));
  return spelled.pipe(z.enum(words, error)) as unknown as ZodType<Word>;
}

type Fields<Shape> = { [Name in keyof Shape]?: z.output<Shape[Name]> };

/** Each may be left out. A key with nothing under it is a map with none of them. */
export function fields<Shape extends Readonly<Record<string, ZodType>>>(shape: Shape): ZodType<Fields<Shape>> {
  const known = Object.keys(shape).join(', ');
  const error = ({ code }: { code?: string }): string => (code === 'unrecognized_keys' ? known : 'must be a map');
  return z.preprocess((given) => given ?? {}, z.strictObject(shape, { error }).partial()) as ZodType<Fields<Shape>>;
}

/** For a part that may be absent. Null is refused, as it could mean either. */
export function orFalse<Part>(part: ZodType<Part>): ZodType<Part | false> {
  return z.unknown().transform((given, context) => {
    if (flag.safeParse(given).data === false) return false;
    const parsed = given instanceof Object ? part.safeParse(given) : undefined;
    if (parsed?.success) return parsed.data;
    for (const issue of parsed?.error.issues ?? []) context.addIssue({ ...issue });
    if (!parsed) context.addIssue('must be false for none, or a map; {} is an empty one');
    return z.NEVER;
  });
}

/** For the plain settings, so that one which is added needs no line here. */
export function shapesLike(examples: object): Record<string, ZodType> {
  const like = (example: unknown): ZodType =>
    Array.isArray(example) ? texts : typeof example === 'boolean' ? flag : typeof example === 'number' ? number : text;
  return Object.fromEntries(Object.entries(examples).map(([name, example]) => [name, like(example)]));
}
