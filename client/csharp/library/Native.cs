using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Arbiter
{
    /// <summary>
    /// arbiter_client.h. Every argument is blittable and nothing calls back, so IL2CPP generates no marshalling.
    /// </summary>
    internal static unsafe class Native
    {
        private const string Library = "arbiter_client";

        internal enum Result { Ok, Handle, Argument, Buffer, NotFound, State, Unreachable, Refused, Ended }

        internal enum Kind : uint
        {
            None, Welcome, Tick, Value, Note, Reply,
            FirstEvent = 32,
            FirstNotice = 64,
            WorldReset = 96, BodyRemoved, BodyAdded, BodyRedefined,
            PredictedJump = 127, FirstPredictedEvent, PredictedEventsEnd = 160,
        }

        internal struct Text
        {
            public byte* Data;
            public nuint Size;
        }

        internal struct Options
        {
            public IntPtr Name, Room, JoinToken, ControllerSecret, ResumeToken, CaFile;
            public Role Role;
            public float SnapshotRate;
            public uint ByteBudget;
            public byte Draw, Exact, NoGeometry, Predict;
            public float AddedLatency, AddedJitter;
            public IntPtr EventFilters;
            public nuint EventFilterSize, EventFilterCount;
            public byte Compact;
        }

        internal struct Filter
        {
            public IntPtr Bodies;
            public uint Layers, Types;
            public float MinSpeed, MinImpulse;
            public byte Own;
        }

        internal struct Status
        {
            public Text Name, Room, Scene, ResumeToken;
            public double Tick, ServerTick, RoundTrip;
            public float TickRate;
            public uint Body, Seed;
            public byte Connected, Paused, Draining, InStep;
        }

        internal struct Input
        {
            public Vector3 Move, Look;
            public uint Buttons;
            public float Throttle, Steer, Brake;
            public byte Jump, Sprint, Crouch, Handbrake;
        }

        internal struct BodyRef
        {
            public Text Name, Tag;
            public uint Id;
            public byte Player;
        }

        internal struct Message
        {
            public BodyRef A, B;
            public Text Name, Text;
            public Input* Input;
            public Kind Kind;
            public uint Tick, Request, Flag;
            public Vector3 Point, Normal;
            public float Depth, Speed, Impulse;
            public uint Predicted;
        }

        internal struct Body
        {
            public Text Name, Tag;
            public uint Id;
            public Motion Motion;
            public Shape Shape;
            public Vector3 Position;
            public Quaternion Rotation;
            public Vector3 Velocity, AngularVelocity, Look;
            public uint Drives;
            public byte Asleep, Trigger, Player, Crouching, Predicted;
        }

        internal struct Value
        {
            public Text Key, Text;
        }

        internal struct Mesh
        {
            public Vector3* Vertices;
            public int* Indices;
            public nuint VertexCount, IndexCount;
        }

        [DllImport(Library)] internal static extern IntPtr arbiter_last_error();
        [DllImport(Library)] internal static extern IntPtr arbiter_last_reason();
        [DllImport(Library)] internal static extern Result arbiter_connect(byte* address, Options* options, nuint size, ulong* client);
        [DllImport(Library)] internal static extern Result arbiter_close(ulong client);
        [DllImport(Library)] internal static extern Result arbiter_poll(ulong client, double timeout);
        [DllImport(Library)] internal static extern Result arbiter_draw(ulong client);
        [DllImport(Library)] internal static extern Result arbiter_get_status(ulong client, Status* status, nuint size);
        [DllImport(Library)] internal static extern Result arbiter_get_prediction(ulong client, PredictionStats* prediction, nuint size);
        [DllImport(Library)] internal static extern Result arbiter_set_input(ulong client, Input* input, nuint size);
        [DllImport(Library)] internal static extern Result arbiter_set_view(ulong client, Vector3* center, float radius);
        [DllImport(Library)] internal static extern Result arbiter_tell(ulong client, byte* json, uint* request);
        [DllImport(Library)] internal static extern Result arbiter_request(ulong client, byte* json, uint* request);
        [DllImport(Library)] internal static extern Result arbiter_next_message(ulong client, Message* message, nuint size);
        [DllImport(Library)] internal static extern Result arbiter_get_poses(ulong client, BodyPose* poses, nuint size, nuint capacity, nuint* count);
        [DllImport(Library)] internal static extern Result arbiter_get_body(ulong client, uint id, Body* body, nuint size);
        [DllImport(Library)] internal static extern Result arbiter_find_body(ulong client, byte* name, uint* id);
        [DllImport(Library)] internal static extern Result arbiter_get_wheels(ulong client, uint body, Wheel* wheels, nuint size, nuint capacity, nuint* count);
        [DllImport(Library)] internal static extern Result arbiter_get_values(ulong client, uint body, Value* values, nuint size, nuint capacity, nuint* count);
        [DllImport(Library)] internal static extern Result arbiter_get_value(ulong client, uint body, byte* key, Text* text);
        [DllImport(Library)] internal static extern Result arbiter_get_mesh(ulong client, uint geometry, Mesh* mesh, nuint size);
        [DllImport(Library)] internal static extern Result arbiter_get_children(ulong client, uint geometry, ChildShape* children, nuint size, nuint capacity, nuint* count);

        internal static byte Flag(bool set) => set ? (byte)1 : (byte)0;

        /// <summary>Returns false for the error <paramref name="unless"/>, and throws for any other.</summary>
        internal static bool Check(Result result, Result unless = Result.Ok)
        {
            if (result == Result.Ok || result == unless) return result == Result.Ok;
            ArbiterException error = LastError();
            throw result switch
            {
                Result.Handle => new ObjectDisposedException(nameof(ArbiterClient)),
                Result.Argument => new ArgumentException(error.Message),
                Result.NotFound => new System.Collections.Generic.KeyNotFoundException(error.Message),
                Result.State => new InvalidOperationException(error.Message),
                _ => error,
            };
        }

        internal static ArbiterException LastError()
        {
            string reason = Marshal.PtrToStringUTF8(arbiter_last_reason());
            return new ArbiterException(Marshal.PtrToStringUTF8(arbiter_last_error()), reason == "" ? "disconnected" : reason);
        }
    }
}
