import { execFileSync } from 'node:child_process';

// Field numbers in descriptor.proto, which a comment's path is made of.
export const [PACKAGE, MESSAGE, ENUM, MEMBER, NESTED, NESTED_ENUM] = [2, 4, 5, 2, 3, 4];

/** The descriptors of `proto/`, with their comments. */
export function protoImage() {
  return JSON.parse(execFileSync('node_modules/.bin/buf', ['build', '-o', '-#format=json'], { maxBuffer: Infinity }));
}

export function commentsOf(file) {
  const comments = new Map(file.sourceCodeInfo.location.map((place) => [String(place.path), place.leadingComments]));
  return (...path) => (comments.get(String(path)) ?? '').replaceAll(/\s+/g, ' ').trim();
}

export function aggregateOf(file) {
  return file.package.split('.')[1].replaceAll('_', '-');
}
