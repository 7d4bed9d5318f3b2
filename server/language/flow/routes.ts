import type { CapabilitySet } from "../../capabilities/capability-set";
import { type CheckedFunction, isFunctionUse, type PlacedFunction, type Use } from "../module";
import { type FindModule, findFunction, type ReachedFunction, reachableFrom } from "./call-graph";

/** One way from a function to where a need begins. */
export interface CallRoute {
  /** Each use lies in the function that the one before it names. */
  readonly uses: readonly PlacedUse[];
  /** Set when the route ends at a declaration (a host function, or a capability that nothing below uses). */
  readonly declaredBy: PlacedFunction | undefined;
}

export interface PlacedUse {
  readonly owner: PlacedFunction;
  readonly use: Use;
}

interface CallRoutes {
  readonly routes: readonly CallRoute[];
  /** False when there are more than were asked for. */
  readonly isComplete: boolean;
}

interface Node {
  readonly placed: ReachedFunction;
  readonly edges: { readonly use: Use; readonly to: Node | undefined }[];
  readonly callers: Node[];
  leadsToOrigin: boolean;
  isOrigin: boolean;
}

/** Dead ends in recursive code can be exponentially many, so the search gives up after this many moves. */
const MAX_MOVES = 200_000;
/** Every function of a long chain may have a finding, and none can afford to follow the chain to its end. */
const MAX_FIRST_ROUTE = 30;

/**
 * Every way, without going round a recursion, from `start` to a need of the one capability in `wanted`. Stacked diamonds
 * have exponentially many: past `limit`, the answer is the shortest way to each of the nearest `limit` origins.
 */
export function routesFrom(
  start: PlacedFunction,
  wanted: CapabilitySet,
  findModule: FindModule,
  limit: number,
): CallRoutes {
  const nodes = graphFrom(start, wanted, findModule);
  markOrigins(nodes, wanted);
  const all = nodes[0] && allRoutes(nodes[0], limit);
  return all ? { routes: all, isComplete: true } : { routes: shortestRoutes(nodes, limit), isComplete: false };
}

/** One way, found without a look at the whole graph. `needsOf` tells what a use leads to at any depth. */
export function firstRouteFrom(
  start: PlacedUse,
  wanted: CapabilitySet,
  findModule: FindModule,
  needsOf: (use: Use) => CapabilitySet,
): CallRoute {
  const uses = [start];
  const seen = new Set([start.owner.checked.signature]);
  for (let { owner, use } = start; isFunctionUse(use); ) {
    const callee = findFunction(use.callee, owner.module, findModule);
    if (!callee) break;
    seen.add(use.callee);
    const ways = callee.checked.uses.filter(
      (next) => needsOf(next) & wanted && !(isFunctionUse(next) && seen.has(next.callee)),
    );
    const next = ways.find((each) => !isFunctionUse(each) || each.callee.isHost) ?? ways[0];
    if (!next) return { uses, declaredBy: callee };
    [owner, use] = [callee, next];
    if (uses.push({ owner, use }) > MAX_FIRST_ROUTE) break;
  }
  return { uses, declaredBy: undefined };
}

function graphFrom(start: PlacedFunction, wanted: CapabilitySet, findModule: FindModule): Node[] {
  const nodes = new Map<CheckedFunction, Node>();
  for (const placed of reachableFrom([start], findModule)) {
    nodes.set(placed.checked, { placed, edges: [], callers: [], leadsToOrigin: false, isOrigin: false });
  }
  for (const node of nodes.values()) {
    for (const use of node.placed.checked.uses) {
      const callee = isFunctionUse(use) ? findFunction(use.callee, node.placed.module, findModule) : undefined;
      const to = callee && nodes.get(callee.checked);
      to?.callers.push(node);
      if (to || use.needs & wanted) node.edges.push({ use, to });
    }
  }
  return [...nodes.values()];
}

function markOrigins(nodes: readonly Node[], wanted: CapabilitySet): void {
  const declares = (node: Node): boolean => (node.placed.checked.signature.declared & wanted) !== 0;
  const mark = (origin: Node): void => {
    const pending = [origin];
    for (const node of pending) {
      if (node.leadsToOrigin) continue;
      node.leadsToOrigin = true;
      for (const caller of node.callers) pending.push(caller);
    }
  };
  for (const node of nodes) if (node.edges.some(({ to }) => !to)) mark(node);
  const innermost = nodes.filter((node) => !node.edges.some(({ to }) => to && declares(to)));
  // What is left after the innermost declarations is recursion that only declares.
  for (const node of [...innermost.toReversed(), ...nodes.toReversed()]) {
    if (node.leadsToOrigin || !declares(node)) continue;
    node.isOrigin = true;
    mark(node);
  }
}

function allRoutes(root: Node, limit: number): CallRoute[] | undefined {
  if (root.isOrigin) return [{ uses: [], declaredBy: root.placed }];
  const routes: CallRoute[] = [];
  const path: PlacedUse[] = [];
  const stack = [{ node: root, next: 0 }];
  const onPath = new Set([root]);
  for (let moves = 0, top = stack.at(-1); top; moves++, top = stack.at(-1)) {
    if (moves > MAX_MOVES || routes.length > limit) return undefined;
    const edge = top.node.edges[top.next++];
    if (!edge) {
      onPath.delete(top.node);
      stack.pop();
      path.pop();
      continue;
    }
    const here = { owner: top.node.placed, use: edge.use };
    if (!edge.to || edge.to.isOrigin) routes.push({ uses: [...path, here], declaredBy: edge.to?.placed });
    else if (edge.to.leadsToOrigin && !onPath.has(edge.to)) {
      onPath.add(edge.to);
      stack.push({ node: edge.to, next: 0 });
      path.push(here);
    }
  }
  return routes;
}

function shortestRoutes(nodes: readonly Node[], limit: number): CallRoute[] {
  const routes: CallRoute[] = [];
  for (const { placed, edges, isOrigin } of nodes) {
    if (isOrigin) routes.push({ uses: usesLeadingTo(placed), declaredBy: placed });
    for (const { use, to } of edges) {
      if (to || routes.length >= limit) continue;
      routes.push({ uses: [...usesLeadingTo(placed), { owner: placed, use }], declaredBy: undefined });
    }
    if (routes.length >= limit) break;
  }
  return routes;
}

function usesLeadingTo(placed: ReachedFunction): PlacedUse[] {
  const uses: PlacedUse[] = [];
  for (let link = placed.through; link; link = link.caller.through) uses.push({ owner: link.caller, use: link.use });
  return uses.reverse();
}
