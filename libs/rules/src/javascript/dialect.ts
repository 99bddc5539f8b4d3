import type { SgNode } from '@ast-grep/napi';
import { type Binding, calleeIn, type Dialect, type Shape } from '../code/dialect.js';
import { holeUnit, literalUnit, type Operand, type Unit, valueOperand } from '../code/text.js';
import { kindOf, partsOf, termsOf } from '../grammars.js';
import { spanOf } from '../spans.js';

const FUNCTIONS = [
  'function_declaration',
  'function_expression',
  'arrow_function',
  'method_definition',
  'generator_function',
  'generator_function_declaration',
];
const WRAPPER = /^(parenthesized|await|as|satisfies|non_null)_expression$|^(spread_element|jsx_expression)$/;
const ROUTE = /^(get|post|put|patch|delete|all)$/;

/** The text of a file that handles requests has one of these. */
export const HANDLES_REQUESTS = new RegExp(
  [
    String.raw`\b_?(req|request|ctx)[?!]?(\.(query|body|params?|payload|headers?|cookies|url|originalUrl|path|nextUrl|files?|get|json|formData|req|request)\b|\[| as )`,
    String.raw`= (req|request|ctx)\b(?![.(])|\}(: \w+)?, _?(res|response|reply)\b`,
    String.raw`\.(get|post|put|patch|delete|all)\(\s*['"\x60]/|@(Query|Param|Body|Headers)\(|\bevent\.(queryString|path)Parameters`,
  ].join('|'),
);

export const JAVASCRIPT: Dialect = {
  callKinds: ['call_expression', 'new_expression'],
  memberField: 'property',
  functionKinds: FUNCTIONS,
  nameKinds: ['identifier', 'shorthand_property_identifier'],
  conditionKinds: ['if_statement', 'ternary_expression'],
  binders: {
    import_statement: undefined,
    formal_parameters: undefined,
    arrow_function: 'parameter',
    catch_clause: 'parameter',
    function_declaration: 'name',
    class_declaration: 'name',
    variable_declarator: 'name',
    assignment_expression: 'left',
    augmented_assignment_expression: 'left',
    for_in_statement: 'left',
  },
  settings: {
    pair: ['key', 'value'],
    assignment_expression: ['left', 'right'],
    variable_declarator: ['name', 'value'],
  },
  requestData:
    /^<input>|^<request>(\.request|\.req)?\.(query|body|params|payload|headers|cookies|url|originalUrl|path|nextUrl|(query|param|get|header|json|formData)\(\)|files?\.(.*\.)?(originalname|name|data|buffer)|(queryString|path)Parameters)(\.|$)/,
  userInput: /^process\.argv\b/,
  carriers:
    /^(String|decodeURI(Component)?|unescape|atob|URL|URLSearchParams|JSON\.parse|Buffer\.from|Object\.(values|entries|keys|assign)|(url|querystring|qs)\.(parse|URL)|path(\.posix)?\.(join|resolve|normalize)|util\.format)$/,
  bare,
  shapeOf,
  bindingsIn,
  roleOf,
};

function bare(node: SgNode): SgNode {
  const inner = WRAPPER.test(kindOf(node)) ? partsOf(node)[0] : undefined;
  return inner ? bare(inner) : node;
}

function shapeOf(node: SgNode): Shape {
  const kind = kindOf(node);
  const fields = (...names: string[]): SgNode[] => names.flatMap((name) => node.field(name) ?? []);
  switch (kind) {
    case 'identifier':
    case 'shorthand_property_identifier':
    case 'import':
      return { is: 'name', name: node.text() };
    case 'member_expression':
    case 'subscript_expression': {
      const [object, key] = fields('object', 'property', 'index');
      const isKnown = key && (kind === 'member_expression' || key.is('string'));
      return object
        ? { is: 'member', object, name: isKnown ? key.text().replaceAll(/['".]/g, '') : '*' }
        : { is: 'other' };
    }
    case 'call_expression':
    case 'new_expression': {
      const [callee, list] = fields('function', 'constructor', 'arguments');
      // A tagged template hands its values to the tag apart from its text.
      if (!callee || list?.is('template_string')) return { is: 'other' };
      const args = partsOf(list);
      return {
        is: 'call',
        node,
        callee: calleeIn(callee),
        args,
        named: new Map(),
        spreads: args.some((arg) => arg.is('spread_element')),
      };
    }
    case 'string':
    case 'template_string':
      return { is: 'text', operands: [operandOf(node)] };
    case 'binary_expression': {
      const operator = node.field('operator')?.text() ?? '';
      if (operator === '+') return { is: 'text', operands: termsOf(node).map(operandOf) };
      return /^(\|\||\?\?|&&)$/.test(operator)
        ? { is: 'either', options: operator === '&&' ? fields('right') : fields('left', 'right') }
        : { is: 'other' };
    }
    case 'ternary_expression':
      return { is: 'either', options: fields('consequence', 'alternative') };
    case 'array':
      return { is: 'collection', items: partsOf(node), keys: new Map() };
    case 'object': {
      const entries = partsOf(node).map(
        (part) => [(part.field('key') ?? part).text().replaceAll(/['"]/g, ''), part.field('value') ?? part] as const,
      );
      return { is: 'collection', items: entries.map(([, value]) => value), keys: new Map(entries) };
    }
    default:
      return {
        is: /^(number|true|false|null|undefined|regex)$/.test(kind)
          ? 'literal'
          : FUNCTIONS.includes(kind)
            ? 'function'
            : 'other',
      };
  }
}

function operandOf(node: SgNode): Operand {
  if (!/^(template_)?string$/.test(kindOf(node))) return valueOperand(node);
  const [span, source] = [spanOf(node), node.text()];
  const characters = (start: number, end: number): Unit[] =>
    [...source.slice(start - span.start, end - span.start).matchAll(/\\\r\n|\\?[^]/g)].map(({ 0: written, index }) =>
      literalUnit(written, start + index),
    );
  let from = span.start + 1;
  const units = partsOf(node).flatMap((part) => {
    const [hole] = part.is('template_substitution') ? partsOf(part) : [];
    if (!hole) return [];
    const [start, place] = [from, spanOf(part)];
    from = place.end;
    return [...characters(start, place.start), holeUnit(hole, place)];
  });
  return {
    ...span,
    open: source.charAt(0),
    close: source.charAt(0),
    units: [...units, ...characters(from, span.end - 1)],
  };
}

function bindingsIn(binder: SgNode): Binding[] {
  const bind = (pattern: SgNode | null, binding: Omit<Binding, 'node' | 'path'>): Binding[] =>
    namesIn(pattern, []).map((name) => ({ ...binding, ...name }));
  const [parent, value] = [binder.parent() ?? undefined, binder.field('value') ?? binder.field('right') ?? undefined];
  switch (kindOf(binder)) {
    case 'import_statement':
      return importsIn(binder);
    case 'formal_parameters':
      return partsOf(binder).flatMap((parameter, position) =>
        bind(parameter, { how: 'parameter', scope: parent, position }),
      );
    case 'arrow_function':
      return bind(binder.field('parameter'), { how: 'parameter', scope: binder, position: 0 });
    case 'catch_clause':
      return bind(binder.field('parameter'), { how: 'assign', scope: binder, value: binder });
    case 'variable_declarator': {
      const isVar = parent?.is('variable_declaration');
      const scope = binder
        .ancestors()
        .find((ancestor) =>
          (isVar ? FUNCTIONS : ['statement_block', 'for_statement', 'switch_body']).includes(kindOf(ancestor)),
        );
      return bind(binder.field('name'), { how: 'assign', scope: scope ?? binder.getRoot().root(), value });
    }
    case 'assignment_expression':
      return bind(binder.field('left'), { how: 'assign', scope: undefined, value });
    case 'augmented_assignment_expression':
      return bind(binder.field('left'), { how: 'append', scope: undefined, value });
    case 'for_in_statement':
      return bind(binder.field('left'), { how: 'element', scope: binder.field('kind') ? binder : undefined, value });
    default:
      return bind(binder.field('name'), {
        how: 'assign',
        scope: parent?.is('export_statement') ? binder.getRoot().root() : parent,
        value: binder,
      });
  }
}

function namesIn(pattern: SgNode | null | undefined, path: string[]): Pick<Binding, 'node' | 'path'>[] {
  if (!pattern) return [];
  switch (kindOf(pattern)) {
    case 'identifier':
      return [{ node: pattern, path }];
    case 'shorthand_property_identifier_pattern':
      return [{ node: pattern, path: [...path, pattern.text()] }];
    case 'pair_pattern':
      return namesIn(pattern.field('value'), [...path, pattern.field('key')?.text().replaceAll(/['"]/g, '') ?? '*']);
    case 'object_pattern':
    case 'rest_pattern':
      return partsOf(pattern).flatMap((part) => namesIn(part, path));
    case 'array_pattern':
      return partsOf(pattern).flatMap((part) => namesIn(part, [...path, '*']));
    case 'assignment_pattern':
    case 'object_assignment_pattern':
      return namesIn(pattern.field('left'), path);
    default:
      return namesIn(pattern.field('pattern'), path);
  }
}

function importsIn(statement: SgNode): Binding[] {
  const module =
    statement
      .find({ rule: { kind: 'string' } })
      ?.text()
      .slice(1, -1) ?? '';
  const scope = statement.parent() ?? undefined;
  return statement.findAll({ rule: { kind: 'identifier' } }).flatMap((node): Binding[] => {
    const specifier = node.parent()?.is('import_specifier') ? node.parent() : null;
    if (specifier && (specifier.field('alias') ?? node).id() !== node.id()) return [];
    return [
      { how: 'import', node, scope, path: specifier ? [module, specifier.field('name')?.text() ?? ''] : [module] },
    ];
  });
}

function roleOf({ scope, position }: Binding): string | undefined {
  const parameters = scope?.field('parameter') ? [scope.field('parameter')] : partsOf(scope?.field('parameters'));
  const [own = '', next = ''] = parameters.slice(position).map((parameter) => parameter?.text() ?? '');
  if (/^@(Query|Param|Body|Headers)\(/.test(own)) return /Parse\w+Pipe/.test(own) ? '<typed>' : '<input>';
  if (/^\w+\??:\s*(number|boolean|bigint)$/.test(own)) return '<typed>';
  const host = scope?.parent()?.is('arguments') ? scope.parent()?.parent() : undefined;
  const isRoute =
    ROUTE.test(host?.field('function')?.field('property')?.text() ?? '') &&
    /^['"`]\//.test(partsOf(scope?.parent())[0]?.text() ?? '');
  const name = /^(@\w+\(\)\s*)?_?(\w*)/.exec(own)?.[2] ?? '';
  if (/^(res|response|reply)$/.test(name) || (isRoute && position === 1 && name !== 'next')) return '<response>';
  const isHandler =
    /^_?(res|response|reply|next|h|context)\b/.test(next) ||
    /^(GET|POST|PUT|PATCH|DELETE|handler)$/.test(scope?.field('name')?.text() ?? '');
  const isLambda = name === 'event' && /\bevent\.(queryString|path)Parameters/.test(scope?.text() ?? '');
  const isRequest =
    name === 'req' ||
    isLambda ||
    (/^(request|ctx|)$/.test(name) && isHandler) ||
    (isRoute && position === 0 && !/^e(rr(or)?)?$/.test(name));
  return isRequest || (name === 'ctx' && /\bctx\.(request|query|params)\b/.test(scope?.text() ?? ''))
    ? '<request>'
    : undefined;
}
