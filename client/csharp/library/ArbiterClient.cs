using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using static Arbiter.Native;

namespace Arbiter
{
    /// <summary>
    /// A session that reconnects by itself. It works, and raises its events, only within <see cref="Poll"/> and
    /// <see cref="Draw"/>. Use it from one thread at a time.
    /// </summary>
    public sealed unsafe partial class ArbiterClient : IDisposable
    {
        private readonly Utf8 text = new Utf8();
        private ulong handle;

        /// <summary>Joins "HOST:PORT" or "tls://HOST:PORT", and waits for the server's answer.</summary>
        /// <exception cref="ArbiterException">The server cannot be reached, or refuses.</exception>
        public ArbiterClient(string address, ClientOptions options)
        {
            var copies = new List<IntPtr>();
            IntPtr Copy(string? given)
            {
                copies.Add(Marshal.StringToCoTaskMemUTF8(Utf8.RequireCString(given ?? "")));
                return copies[copies.Count - 1];
            }

            // An array that ends with a zeroed item.
            IntPtr CopyAll<Given, Item>(IReadOnlyList<Given> given, Func<Given, Item> convert) where Item : unmanaged
            {
                var items = (Item*)Marshal.AllocCoTaskMem((given.Count + 1) * sizeof(Item));
                copies.Add((IntPtr)items);
                for (int i = 0; i < given.Count; ++i) items[i] = convert(given[i]);
                items[given.Count] = default;
                return (IntPtr)items;
            }

            Filter ToNative(EventFilter filter)
            {
                uint types = 0;
                foreach (WorldEventType type in filter.Types) types |= 1u << (int)type;
                return new Filter
                {
                    Bodies = CopyAll<string, IntPtr>(filter.Bodies, Copy), Layers = filter.Layers, Types = types,
                    MinSpeed = filter.MinSpeed, MinImpulse = filter.MinImpulse, Own = Flag(filter.Own),
                };
            }

            try
            {
                var native = new Options
                {
                    Name = Copy(options.Name), Room = Copy(options.Room), JoinToken = Copy(options.JoinToken),
                    ControllerSecret = Copy(options.ControllerSecret), ResumeToken = Copy(options.ResumeToken),
                    CaFile = Copy(options.CaFile), Role = options.Role, SnapshotRate = options.SnapshotRate,
                    ByteBudget = options.ByteBudget, Draw = Flag(options.Draw), Exact = Flag(options.Exact),
                    NoGeometry = Flag(!options.Geometry), Predict = Flag(options.Predict), Compact = Flag(options.Compact),
                    AddedLatency = (float)options.AddedLatency.TotalSeconds, AddedJitter = (float)options.AddedJitter.TotalSeconds,
                    EventFilters = options.Events == null ? IntPtr.Zero : CopyAll<EventFilter, Filter>(options.Events, ToNative),
                    EventFilterSize = (nuint)sizeof(Filter), EventFilterCount = (nuint)(options.Events?.Count ?? 0),
                };
                ulong opened;
                Check(arbiter_connect((byte*)Copy(address), &native, (nuint)sizeof(Options), &opened));
                handle = opened;
            }
            finally
            {
                copies.ForEach(Marshal.FreeCoTaskMem);
            }
        }

        ~ArbiterClient() => Close();

        /// <summary>The same as the constructor, on another thread, so that the game keeps drawing.</summary>
        public static Task<ArbiterClient> ConnectAsync(string address, ClientOptions options) =>
            Task.Run(() => new ArbiterClient(address, options));

        /// <summary>It has joined, or joined again. The argument says whether the session was resumed.</summary>
        public event Action<bool>? Welcomed;
        /// <summary>The snapshot of this tick has come.</summary>
        public event Action<uint>? Ticked;
        /// <summary>For a client that draws, it is raised when the event is drawn.</summary>
        public event Action<WorldEvent>? Happened;
        /// <summary>A collision or a trigger, as soon as it is predicted. The server may not agree.</summary>
        public event Action<WorldEvent>? Predicted;
        /// <summary>The player's jump, likewise.</summary>
        public event Action? Jumped;
        public event Action<ValueChange>? ValueChanged;
        /// <summary>Text from the rules.</summary>
        public event Action<string>? NoteReceived;
        public event Action<Reply>? Replied;
        public event Action<Notice>? Noticed;
        /// <summary>From <see cref="Draw"/>: forget every body.</summary>
        public event Action? WorldReset;
        /// <summary>From <see cref="Draw"/>, with the body's id.</summary>
        public event Action<uint>? BodyRemoved, BodyAdded, BodyRedefined;

        /// <summary>Why the session is over, once it is.</summary>
        public ArbiterException? Ended { get; private set; }

        public SessionStatus Status
        {
            get
            {
                Status status;
                Check(arbiter_get_status(handle, &status, (nuint)sizeof(Status)));
                return Kept(new SessionStatus(status, text));
            }
        }

        public PredictionStats Prediction
        {
            get
            {
                PredictionStats stats;
                Check(arbiter_get_prediction(handle, &stats, (nuint)sizeof(PredictionStats)));
                return stats;
            }
        }

        /// <summary>
        /// Call it every frame. It sends and receives, waiting so long at most for something to come. Returns false
        /// once the session has ended.
        /// </summary>
        public bool Poll(TimeSpan timeout = default)
        {
            RaiseEvents(); // A handler that threw may have left some.
            if (!Check(arbiter_poll(handle, timeout.TotalSeconds), Result.Ended)) Ended ??= LastError();
            RaiseEvents();
            return Ended == null && handle != 0;
        }

        /// <summary>Call it every frame, after the poll. It moves the world on, and gives its poses.</summary>
        public Span<BodyPose> Draw()
        {
            Check(arbiter_draw(handle));
            RaiseEvents();
            return handle == 0 ? default : GetPoses();
        }

        /// <summary>It is sent at once, and holds until the next.</summary>
        public void SetInput(in InputState input)
        {
            Input native = input.ToNative();
            Check(arbiter_set_input(handle, &native, (nuint)sizeof(Input)));
        }

        /// <summary>Limits what a spectator sees. With no centre it sees all; a radius of 0 is the scene's.</summary>
        public void SetView(Vector3? center, float radius = 0)
        {
            Vector3 point = center.GetValueOrDefault();
            Check(arbiter_set_view(handle, center.HasValue ? &point : null, radius));
        }

        /// <summary>Gives the rules a player's JSON value. Returns the number that the reply will have.</summary>
        public uint Tell(string json)
        {
            uint request;
            fixed (byte* bytes = text.Encode(json)) Check(arbiter_tell(handle, bytes, &request));
            return request;
        }

        /// <summary>Sends a controller's step, or a list of them. Returns the number that the reply will have.</summary>
        public uint Request(string json)
        {
            uint request;
            fixed (byte* bytes = text.Encode(json)) Check(arbiter_request(handle, bytes, &request));
            return request;
        }

        /// <summary>Leaves for good.</summary>
        public void Dispose()
        {
            Close();
            GC.SuppressFinalize(this);
        }

        private void Close()
        {
            if (handle != 0) arbiter_close(handle);
            handle = 0;
        }

        /// <summary>Holds off the finalizer until a result has been copied from the library's memory.</summary>
        private T Kept<T>(T result)
        {
            GC.KeepAlive(this);
            return result;
        }

        private void RaiseEvents()
        {
            Message message;
            while (handle != 0 && Check(arbiter_next_message(handle, &message, (nuint)sizeof(Message))) && message.Kind != Kind.None)
            {
                Raise(message);
            }
        }

        private void Raise(in Message message)
        {
            switch (message.Kind)
            {
                case Kind.Welcome: Welcomed?.Invoke(message.Flag != 0); break;
                case Kind.Tick: Ticked?.Invoke(message.Tick); break;
                case Kind.Value: ValueChanged?.Invoke(new ValueChange(message, text)); break;
                case Kind.Note: NoteReceived?.Invoke(text.Decode(message.Text)); break;
                case Kind.Reply: Replied?.Invoke(new Reply(message, text)); break;
                case >= Kind.FirstEvent and < Kind.FirstNotice: Happened?.Invoke(new WorldEvent(message, text)); break;
                case >= Kind.FirstNotice and < Kind.WorldReset: Noticed?.Invoke(new Notice(message, text)); break;
                case Kind.WorldReset: WorldReset?.Invoke(); break;
                case Kind.BodyRemoved: BodyRemoved?.Invoke(message.A.Id); break;
                case Kind.BodyAdded: BodyAdded?.Invoke(message.A.Id); break;
                case Kind.BodyRedefined: BodyRedefined?.Invoke(message.A.Id); break;
                case Kind.PredictedJump: Jumped?.Invoke(); break;
                case >= Kind.FirstPredictedEvent and < Kind.PredictedEventsEnd: Predicted?.Invoke(new WorldEvent(message, text)); break;
            }
        }
    }
}
