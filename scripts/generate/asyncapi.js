import { readFileSync } from 'node:fs';
import { ownerOf } from '#domain';
import { eventSchemas } from '#events';
import { aggregateOf, commentsOf, ENUM, MEMBER, MESSAGE, NESTED, NESTED_ENUM, PACKAGE } from './proto-image.js';

const REQUIRED_HEADERS = 'specversion id source type subject time datacontenttype aggregateversion actor signature'
  .split(' ')
  .map((name) => `ce-${name}`);

/** How protobuf JSON writes each scalar. */
const SCALARS = {
  TYPE_STRING: { type: 'string' },
  TYPE_BOOL: { type: 'boolean' },
  TYPE_BYTES: { type: 'string', contentEncoding: 'base64' },
  TYPE_DOUBLE: { type: 'number' },
  TYPE_INT32: { type: 'integer' },
  TYPE_UINT32: { type: 'integer', minimum: 0 },
  TYPE_INT64: { type: 'string', pattern: '^-?\\d+$' },
  TYPE_UINT64: { type: 'string', pattern: '^\\d+$' },
};

const ref = (...path) => ({ $ref: ['#', ...path].join('/') });
const described = (description) => (description ? { description } : {});

export function asyncApi(image) {
  const files = image.file.filter((file) => file.package.startsWith('suture.'));
  const events = files.flatMap(eventsIn);
  return {
    asyncapi: '3.0.0',
    info: {
      title: 'Suture events',
      version: JSON.parse(readFileSync('package.json', 'utf8')).version,
      description: 'Every event in the JetStream stream SUTURE_EVENTS. A field that holds its default is left out.',
    },
    defaultContentType: 'application/json',
    servers: { nats: { host: '{host}', protocol: 'nats', variables: { host: { default: '127.0.0.1:4222' } } } },
    channels: Object.fromEntries(events.map(({ name, channel }) => [name, channel])),
    operations: Object.fromEntries(
      events.map(({ name }) => [`send${name}`, { action: 'send', channel: ref('channels', name) }]),
    ),
    components: { schemas: { headers: headers(), ...Object.fromEntries(files.flatMap(schemasIn)) } },
  };
}

function eventsIn(file) {
  const commentAt = commentsOf(file);
  // One aggregate may store another's event, as a merge does a run's admission.
  const source = `Declared for the aggregate \`${aggregateOf(file)}\`, which \`${ownerOf(aggregateOf(file))}\` writes.`;
  return (file.messageType ?? []).flatMap(({ name }, index) => {
    const type = `${file.package}.${name}`;
    if (!eventSchemas.has(type)) return [];
    const message = {
      name: type,
      summary: commentAt(MESSAGE, index),
      headers: ref('components', 'schemas', 'headers'),
      payload: ref('components', 'schemas', type),
    };
    const channel = {
      address: `suture.events.{aggregate}.{id}.${name}`,
      description: `${source} ${commentAt(PACKAGE)}`.trim(),
      parameters: { aggregate: {}, id: {} },
      messages: { [name]: message },
    };
    return [{ name, channel }];
  });
}

function headers() {
  const names = [...REQUIRED_HEADERS, 'ce-tokenid', 'ce-runid', 'traceparent'];
  return {
    description: 'CloudEvents in binary mode, percent-encoded.',
    type: 'object',
    required: REQUIRED_HEADERS,
    properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  };
}

function schemasIn(file) {
  const commentAt = commentsOf(file);
  const ofEnum = (scope, { name, value }, path) => [
    `${scope}.${name}`,
    { ...described(commentAt(...path)), type: 'string', enum: value.map((member) => member.name) },
  ];
  const ofMessage = (scope, { name, field = [], nestedType = [], enumType = [], options }, path) => {
    if (options?.mapEntry) return [];
    const type = `${scope}.${name}`;
    const properties = field.map((member, place) => [
      member.jsonName,
      { ...described(commentAt(...path, MEMBER, place)), ...schemaOf(member, nestedType) },
    ]);
    return [
      [type, { ...described(commentAt(...path)), type: 'object', properties: Object.fromEntries(properties) }],
      ...nestedType.flatMap((nested, place) => ofMessage(type, nested, [...path, NESTED, place])),
      ...enumType.map((nested, place) => ofEnum(type, nested, [...path, NESTED_ENUM, place])),
    ];
  };
  return [
    ...(file.messageType ?? []).flatMap((message, index) => ofMessage(file.package, message, [MESSAGE, index])),
    ...(file.enumType ?? []).map((declared, index) => ofEnum(file.package, declared, [ENUM, index])),
  ];
}

function schemaOf({ label, type, typeName }, nested = []) {
  const entry = nested.find(({ name, options }) => options?.mapEntry && typeName?.endsWith(`.${name}`));
  if (entry) return { type: 'object', additionalProperties: schemaOf(entry.field[1]) };
  const single = typeName ? ref('components', 'schemas', typeName.slice(1)) : SCALARS[type];
  if (!single) throw new Error(`The AsyncAPI document has no schema for ${type}.`);
  return label === 'LABEL_REPEATED' ? { type: 'array', items: single } : single;
}
