import { ByteBuffer } from "flatbuffers";
import * as wire from "#wire";
import { list, member, present, toPose, toShape } from "./decode.js";
import { malformed } from "./error.js";
import type { Geometry } from "./world.js";

function verticesOf(source: wire.HullGeometry | wire.MeshGeometry): Float32Array {
  const vertices = new Float32Array(3 * source.verticesLength());
  const vertex = new wire.Vec3();
  for (let i = 0; i < vertices.length; i += 3) {
    source.vertices(i / 3, vertex);
    vertices[i] = vertex.x();
    vertices[i + 1] = vertex.y();
    vertices[i + 2] = vertex.z();
  }
  return vertices;
}

/** A hull's faces are convex, so each is a fan. */
function trianglesOf(hull: wire.HullGeometry): Uint32Array {
  const indices: number[] = [];
  let first = 0;
  for (const size of present(hull.faceSizesArray())) {
    for (let i = first + 2; i < first + size; i++) {
      indices.push(...[first, i - 1, i].map((corner) => present(hull.corners(corner))));
    }
    first += size;
  }
  return Uint32Array.from(indices);
}

function decode(bytes: Uint8Array): Geometry | undefined {
  const root = wire.Geometry.getRootAsGeometry(new ByteBuffer(bytes));
  const fill = (table: unknown): unknown => root.data(table);
  switch (root.dataType()) {
    case wire.GeometryData.HullGeometry: {
      const hull = member(new wire.HullGeometry(), fill);
      return { type: "triangles", vertices: verticesOf(hull), indices: trianglesOf(hull) };
    }
    case wire.GeometryData.MeshGeometry: {
      const mesh = member(new wire.MeshGeometry(), fill);
      return { type: "triangles", vertices: verticesOf(mesh), indices: present(mesh.indicesArray()).slice() };
    }
    case wire.GeometryData.CompoundGeometry: {
      const compound = member(new wire.CompoundGeometry(), fill);
      const children = list(compound.childrenLength(), (i) => compound.children(i)).map((child) => ({
        shape: toShape(child),
        ...toPose(child.pose()),
        trigger: child.trigger(),
      }));
      return { type: "compound", children };
    }
    default:
      return undefined; // From a newer server.
  }
}

async function inflate(pieces: Uint8Array<ArrayBuffer>[]): Promise<Uint8Array> {
  const stream = new Blob(pieces).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Joins the pieces of geometry. Browsers inflate only in the background, so each is ready a moment later. */
export class GeometryStore {
  readonly ready = new Map<number, Geometry>();
  private pieces: Uint8Array<ArrayBuffer>[] = [];
  private received = 0;
  /** Changes apply in the order in which they came. */
  private queue = Promise.resolve();

  constructor(private readonly fail: (error: unknown) => void) {}

  add(piece: wire.GeometryPiece): void {
    if (piece.offset() === 0) {
      this.pieces = [];
      this.received = 0;
    }
    if (piece.offset() !== this.received) malformed("a piece of geometry is out of order");
    this.pieces.push(present(piece.dataArray()).slice());
    this.received += piece.dataLength();
    if (this.received < piece.packedSize()) return;

    const id = piece.id();
    const pieces = this.pieces.splice(0);
    this.later(async () => {
      const geometry = decode(await inflate(pieces));
      if (geometry) this.ready.set(id, geometry);
    });
  }

  forget(id: number): void {
    this.later(() => this.ready.delete(id));
  }

  /** For a new session, whose room may use the same ids for other geometry. */
  clear(): void {
    this.ready.clear();
    this.later(() => this.ready.clear());
  }

  private later(change: () => unknown): void {
    this.queue = this.queue.then(change).then(() => undefined, this.fail);
  }
}
