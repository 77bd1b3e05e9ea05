import pLimit from 'p-limit';
import { CRASHED } from './protocol';
import type { WorkerSandbox } from './worker-sandbox';

/** Loading a bundle is pure CPU. More at once would only slow down the workers that are already warm. */
const COLD_STARTS_AT_ONCE = 2;
/** The workers that a burst added end after this long without work, or they would hold their memory for ever. */
const IDLE_MS = 30_000;

/** The workers of one function. A waiting invocation takes whichever is free first, warm or new. */
export class Pool<Member extends { sandbox: WorkerSandbox }> {
  private readonly members = new Set<Member>();
  private readonly free: Member[] = [];
  private readonly waiting: ((member: Member) => void)[] = [];
  private readonly coldStart = pLimit(COLD_STARTS_AT_ONCE);
  private starting = 0;
  private isRetired = false;
  /** This many stay warm however long they are idle. */
  private kept = 1;
  private readonly idleTimers = new WeakMap<Member, NodeJS.Timeout>();

  constructor(private readonly create: () => Member) {}

  acquire(): Promise<Member> {
    // The most recently used worker is the likeliest to have loaded the chunks that are needed.
    const member = this.free.pop();
    if (member?.sandbox.isAlive) return Promise.resolve(member);
    if (member) {
      this.members.delete(member);
      return this.acquire();
    }
    return new Promise((resolve) => {
      this.waiting.push(resolve);
      void this.growIf(() => this.waiting.length > this.starting);
    });
  }

  release(member: Member): void {
    if (member.sandbox.isAlive) this.offer(member);
    else this.members.delete(member);
  }

  async prewarm(size: number): Promise<void> {
    this.kept = Math.max(this.kept, size);
    await Promise.all(Array.from({ length: size }, () => this.growIf(() => this.members.size < size)));
  }

  /** Replaces the idle workers with as many new ones. */
  async renew(): Promise<void> {
    const [size, idle] = [this.members.size, this.free.splice(0)];
    for (const member of idle) this.members.delete(member);
    await Promise.all(idle.map(({ sandbox }) => sandbox.kill(CRASHED)));
    await this.prewarm(size);
  }

  /** Ends each worker as soon as it has nothing to do. */
  retire(): void {
    this.isRetired = true;
    for (const member of this.free.splice(0)) this.offer(member);
  }

  async close(): Promise<void> {
    this.coldStart.clearQueue();
    await Promise.all([...this.members].map(({ sandbox }) => sandbox.kill(CRASHED)));
  }

  /** The need is checked only when a cold start can begin, because a warm worker may have become free by then. */
  private growIf(isNeeded: () => boolean): Promise<void> {
    return this.coldStart(async () => {
      if (!isNeeded()) return;
      const member = this.create();
      this.members.add(member);
      this.starting++;
      await member.sandbox.ready;
      this.starting--;
      this.offer(member);
    });
  }

  private offer(member: Member): void {
    const waiter = this.waiting.shift();
    if (waiter) waiter(member);
    else if (this.isRetired) void member.sandbox.kill(CRASHED);
    else this.rest(member);
  }

  private rest(member: Member): void {
    this.free.push(member);
    clearTimeout(this.idleTimers.get(member));
    this.idleTimers.set(member, setTimeout(() => this.endIfSpare(member), IDLE_MS).unref());
  }

  private endIfSpare(member: Member): void {
    const position = this.free.indexOf(member);
    if (position < 0 || this.members.size <= this.kept) return;
    this.free.splice(position, 1);
    this.members.delete(member);
    void member.sandbox.kill(CRASHED);
  }
}
