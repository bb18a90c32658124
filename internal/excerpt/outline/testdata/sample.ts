import { type Owner } from "./owner"

export interface Lease<T extends { id: string }> {
  owner: Owner
  readonly ttl?: number
  onEnd: () => void
  renew(by: number): Promise<{ ok: boolean }>
}

export type Result<T> =
  | { ok: true; get: () => T }
  | (T extends string ? "text" : never)

export const enum Mode { Read, Write }

@Injectable({ scope: "root" })
export class Store<T> extends Base<{ a: T }> {
  @Input() size = 0
  private cache = new Map<string, T>()

  constructor(private readonly url: string, retries: number) {
    super()
  }

  get(key: string): T
  @Memo()
  get(key: string, fallback?: T): { value: T } | T {
    return /[/}]/.test(key) ? `${key.replace(/'/g, `}`)} {` : size! / 2
  }

  #drop = async (key: string): Promise<void> => {
    this.cache.delete(key)
  }
}

const retry = async <T, A extends unknown[]>(
  run: (...args: A) => T,
  hooks: { before: () => void },
): Promise<T> =>
  run()
    .then((x) => x)

function helper(): asserts this is string {}

declare module "clock" {
  export function now(): number;
}

describe("Store", () => {
  beforeEach(() => {})
  it.each([1, 2])("keeps %d", (n) => {
    expect(n).toBe(n)
  })
})

export { retry }
