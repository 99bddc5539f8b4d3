import { ownerOf } from '#domain';
import { eventSchemas } from '#events';
import { aggregateOf, commentsOf, ENUM, MEMBER, MESSAGE, NESTED, PACKAGE } from './proto-image.js';

const INTRODUCTION = `# Event catalog

Generated from \`proto/\` by \`npm run generate\`, as is the [AsyncAPI document](asyncapi.json). See [subscribing](subscribing.md).

Events are in the JetStream stream \`SUTURE_EVENTS\`, on the subject \`suture.events.<aggregate>.<id>.<type>\`. The
body is protobuf JSON, which leaves out fields that hold their default. The headers are CloudEvents in binary mode,
percent-encoded: \`ce-specversion\`, \`ce-id\`, \`ce-source\`, \`ce-type\`, \`ce-subject\`, \`ce-time\` and
\`ce-datacontenttype\`, with these besides.

| Header | Holds |
| --- | --- |
| \`ce-aggregateversion\` | The event's place in its aggregate, from 1. |
| \`ce-actor\` | Who it was done for: \`member:<name>\`, \`forge-user:<login>\`, \`workflow:<name>\` or \`service:<name>\`. |
| \`ce-tokenid\` | The API token or session that the member used, if any. |
| \`ce-runid\` | The run that it belongs to, if any. |
| \`ce-signature\` | The owner's Ed25519 signature. |
| \`traceparent\` | The W3C trace context. |

A field that ends in \`Blob\` holds the SHA-256 of content that is kept outside the log.`;

export function eventCatalog(image) {
  const order = [...new Set([...eventSchemas.values()].map(({ file }) => file.proto.package)), 'suture.model.v1'];
  const sections = order.map((name) => section(image.file.filter((file) => file.package === name)));
  return [INTRODUCTION, ...sections].join('\n\n');
}

function section(files) {
  const aggregate = aggregateOf(files[0]);
  const owner = ownerOf(aggregate);
  const writer = owner ? ` Written by \`${owner}\`.` : '';
  const summary = files.map((file) => commentsOf(file)(PACKAGE)).find(Boolean) ?? '';
  return [`## ${aggregate}`, summary + writer, ...files.flatMap(typesIn)].filter(Boolean).join('\n\n');
}

function typesIn(file) {
  const commentAt = commentsOf(file);
  const describe = ({ name, field = [], nestedType = [] }, ...path) => [
    `### ${name}`,
    commentAt(...path),
    table(
      ['Field', 'Type', 'Meaning'],
      field.map((member, place) => [
        `\`${member.jsonName}\``,
        typeOf(member, nestedType),
        commentAt(...path, MEMBER, place),
      ]),
    ),
    ...nestedType.flatMap((nested, place) =>
      nested.options?.mapEntry ? [] : describe(nested, ...path, NESTED, place),
    ),
  ];
  const messages = file.messageType.flatMap((message, index) => describe(message, MESSAGE, index));
  const enums = (file.enumType ?? []).flatMap(({ name, value }, index) => [
    `### ${name}`,
    commentAt(ENUM, index),
    table(
      ['Value', 'Meaning'],
      value.map((member, place) => [`\`${member.name}\``, commentAt(ENUM, index, MEMBER, place)]).slice(1),
    ),
  ]);
  return [...messages, ...enums];
}

function typeOf({ label, type, typeName }, nested = []) {
  const named = typeName?.split('.').at(-1);
  const entry = nested.find(({ name, options }) => name === named && options?.mapEntry);
  if (entry) return `map of ${entry.field.map((part) => typeOf(part)).join(' to ')}`;
  const single = named ? `[${named}](#${named.toLowerCase()})` : type.replace('TYPE_', '').toLowerCase();
  return label === 'LABEL_REPEATED' ? `list of ${single}` : single;
}

function table(titles, rows) {
  if (rows.length === 0) return '';
  return [titles, titles.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
