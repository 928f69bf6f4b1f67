using System.Numerics;

namespace Arbiter
{
    /// <summary>A body as a message names it. It may be gone from the world. With the id 0 there is none.</summary>
    public readonly struct BodyRef
    {
        public readonly uint Id;
        public readonly string Name, Tag;
        public readonly bool IsPlayer;

        internal BodyRef(in Native.BodyRef it, Utf8 text) =>
            (Id, Name, Tag, IsPlayer) = (it.Id, text.Decode(it.Name), text.Decode(it.Tag), it.Player != 0);
    }

    public enum WorldEventType
    {
        CollisionEnter, CollisionStay, CollisionExit, TriggerEnter, TriggerStay, TriggerExit, JointBreak, OutOfWorld, Rest,
    }

    public readonly struct WorldEvent
    {
        public readonly WorldEventType Type;
        public readonly uint Tick;
        /// <summary>The trigger, or the only body.</summary>
        public readonly BodyRef A;
        public readonly BodyRef B;
        /// <summary>Nothing happened: an open pair came into view, or left it. Play no sound for it.</summary>
        public readonly bool OfView;
        public readonly string Joint;
        /// <summary>Of a collision. The normal is from A to B.</summary>
        public readonly Vector3 Point, Normal;
        public readonly float Depth, Speed, Impulse;
        /// <summary>It is, or has been, raised as a prediction. Play its sound only then.</summary>
        public readonly bool Predicted;

        internal WorldEvent(in Native.Message it, Utf8 text)
        {
            Native.Kind first = it.Kind < Native.Kind.FirstPredictedEvent ? Native.Kind.FirstEvent : Native.Kind.FirstPredictedEvent;
            (Type, Tick, OfView, Predicted) = ((WorldEventType)(it.Kind - first), it.Tick, it.Flag != 0, it.Predicted != 0);
            (A, B, Joint) = (new BodyRef(it.A, text), new BodyRef(it.B, text), text.Decode(it.Name));
            (Point, Normal, Depth, Speed, Impulse) = (it.Point, it.Normal, it.Depth, it.Speed, it.Impulse);
        }
    }

    public readonly struct ValueChange
    {
        public readonly uint Tick;
        public readonly string Key;
        /// <summary>Empty if it is gone.</summary>
        public readonly string Value;
        public readonly BodyRef Body;

        internal ValueChange(in Native.Message it, Utf8 text) =>
            (Tick, Key, Value, Body) = (it.Tick, text.Decode(it.Name), text.Decode(it.Text), new BodyRef(it.A, text));
    }

    public readonly struct Reply
    {
        public readonly uint Request, Tick;
        /// <summary>JSON: a list with a result for each step. Null if the request was refused.</summary>
        public readonly string? Results;
        /// <summary>Null unless it was refused.</summary>
        public readonly string? Error;
        /// <summary>"finished" or "stopping", if it was refused only because the room is closing. Otherwise empty.</summary>
        public readonly string Reason;

        internal Reply(in Native.Message it, Utf8 text)
        {
            Reason = text.Decode(it.Name);
            (Request, Tick, Results, Error) = (it.Request, it.Tick, text.Decode(it.Text), null);
            if (it.Flag != 0) (Results, Error) = (null, Results);
        }
    }

    public enum NoticeType
    {
        Joined, Left, Input, Dropped, Resumed, RoomOpened, RoomClosed, Told,
        /// <summary>The notices up to RosterEnd list all that is there. Each welcome brings one.</summary>
        RosterBegin = 30,
        RosterEnd,
    }

    /// <summary>What a controller hears of players and rooms.</summary>
    public readonly struct Notice
    {
        public readonly NoticeType Type;
        public readonly uint Tick;
        /// <summary>The player, or the room.</summary>
        public readonly string Name;
        public readonly InputState Input;
        /// <summary>What the player told, as JSON.</summary>
        public readonly string Data;

        internal unsafe Notice(in Native.Message it, Utf8 text)
        {
            (Type, Tick) = ((NoticeType)(it.Kind - Native.Kind.FirstNotice), it.Tick);
            (Name, Data) = (text.Decode(it.Name), text.Decode(it.Text));
            Input = it.Input == null ? default : new InputState(*it.Input);
        }
    }
}
