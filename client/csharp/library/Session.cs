using System;
using System.Collections.Generic;
using System.Numerics;

namespace Arbiter
{
    public enum Role : uint { Spectator, Player, Controller }

    /// <summary>
    /// Picks the events that pass all of its tests. A contact or a stay in a trigger is judged once, as it begins.
    /// </summary>
    public sealed class EventFilter
    {
        /// <summary>Any, if empty.</summary>
        public IReadOnlyList<WorldEventType> Types { get; set; } = Array.Empty<WorldEventType>();
        /// <summary>
        /// One of the event's bodies must be the player's or the vehicle that it drives, be among Bodies, or be in
        /// one of Layers. If none of the three is set, any body will do.
        /// </summary>
        public bool Own { get; set; }
        /// <summary>By name, or as "#ID".</summary>
        public IReadOnlyList<string> Bodies { get; set; } = Array.Empty<string>();
        public uint Layers { get; set; }
        /// <summary>For collisions: the least speed of approach with which they begin, in m/s.</summary>
        public float MinSpeed { get; set; }
        /// <summary>Likewise the least impulse, in N s.</summary>
        public float MinImpulse { get; set; }
    }

    public sealed class ClientOptions
    {
        public Role Role { get; set; }
        /// <summary>A player's. By default the server picks one.</summary>
        public string? Name { get; set; }
        /// <summary>By default the main room.</summary>
        public string? Room { get; set; }
        /// <summary>For a server with a join secret. It supplies the name and the room.</summary>
        public string? JoinToken { get; set; }
        public string? ControllerSecret { get; set; }
        /// <summary>From an earlier client's status, to take up its session.</summary>
        public string? ResumeToken { get; set; }
        /// <summary>For tls://: a file of PEM certificates to trust, in place of the system's.</summary>
        public string? CaFile { get; set; }
        /// <summary>Snapshots a second. 0 takes the server's default.</summary>
        public float SnapshotRate { get; set; }
        /// <summary>Bytes a second. 0 takes the server's limit.</summary>
        public uint ByteBudget { get; set; }
        /// <summary>The world is the smooth picture of <see cref="ArbiterClient.Draw"/>, not the newest snapshot.</summary>
        public bool Draw { get; set; }
        /// <summary>Exact poses and velocities, for several times the bytes.</summary>
        public bool Exact { get; set; }
        /// <summary>Unless <see cref="Exact"/>: the same poses in fewer bytes, and more time to decode them.</summary>
        public bool Compact { get; set; }
        /// <summary>Whether to fetch hulls, meshes, compounds and height fields.</summary>
        public bool Geometry { get; set; } = true;
        /// <summary>
        /// A player's picture shows it, and the bodies near it, as its input will leave them. It implies Draw.
        /// </summary>
        public bool Predict { get; set; }
        /// <summary>To try a worse link: this much is added to the round trip.</summary>
        public TimeSpan AddedLatency { get; set; }
        /// <summary>Up to this much more is added, at random.</summary>
        public TimeSpan AddedJitter { get; set; }
        /// <summary>The server sends only the events that one of these picks, and so none for an empty list. By default, all.</summary>
        public IReadOnlyList<EventFilter>? Events { get; set; }
    }

    /// <summary>The counts run from the start of the session.</summary>
    public readonly struct PredictionStats
    {
        public readonly ulong Ticks;
        /// <summary>The replays that moved the player by a millimetre or more.</summary>
        public readonly ulong Corrections;
        public readonly ulong Replays, ReplayedTicks, LateInputs;
        /// <summary>At which the last picture shows the player, or 0 if that was not predicted.</summary>
        public readonly double Tick;
        public readonly float LastCorrection, LargestCorrection;
    }

    /// <summary>All that a player holds.</summary>
    public struct InputState
    {
        /// <summary>A direction in the world, clamped to length 1.</summary>
        public Vector3 Move;
        public Vector3 Look;
        /// <summary>Bits for the game's rules.</summary>
        public uint Buttons;
        /// <summary>From -1 to 1. Positive is forward, and right.</summary>
        public float Throttle, Steer;
        /// <summary>From 0 to 1.</summary>
        public float Brake;
        public bool Jump, Sprint, Crouch, Handbrake;

        internal InputState(in Native.Input it) =>
            (Move, Look, Buttons, Throttle, Steer, Brake, Jump, Sprint, Crouch, Handbrake) =
            (it.Move, it.Look, it.Buttons, it.Throttle, it.Steer, it.Brake,
             it.Jump != 0, it.Sprint != 0, it.Crouch != 0, it.Handbrake != 0);

        internal readonly Native.Input ToNative() => new Native.Input
        {
            Move = Move, Look = Look, Buttons = Buttons, Throttle = Throttle, Steer = Steer, Brake = Brake,
            Jump = Native.Flag(Jump), Sprint = Native.Flag(Sprint), Crouch = Native.Flag(Crouch),
            Handbrake = Native.Flag(Handbrake),
        };
    }

    public readonly struct SessionStatus
    {
        public readonly string Name, Room, Scene;
        /// <summary>A secret.</summary>
        public readonly string ResumeToken;
        /// <summary>Of the world. A picture's has a fraction.</summary>
        public readonly double Tick;
        /// <summary>Where the server is now.</summary>
        public readonly double ServerTick;
        public readonly TimeSpan RoundTrip;
        public readonly float TickRate;
        /// <summary>The id of a player's body, once it has one.</summary>
        public readonly uint Body;
        /// <summary>For a controller's random numbers.</summary>
        public readonly uint Seed;
        /// <summary>False while it reconnects, and once it has ended.</summary>
        public readonly bool Connected;
        public readonly bool Paused, Draining;
        /// <summary>The server started this program as its rules, and waits for it at each tick.</summary>
        public readonly bool InStep;

        internal SessionStatus(in Native.Status it, Utf8 text)
        {
            (Name, Room, Scene) = (text.Decode(it.Name), text.Decode(it.Room), text.Decode(it.Scene));
            ResumeToken = text.Decode(it.ResumeToken);
            (Tick, ServerTick, TickRate, Body, Seed) = (it.Tick, it.ServerTick, it.TickRate, it.Body, it.Seed);
            RoundTrip = new TimeSpan((long)(it.RoundTrip * TimeSpan.TicksPerSecond));
            (Connected, Paused, Draining, InStep) = (it.Connected != 0, it.Paused != 0, it.Draining != 0, it.InStep != 0);
        }
    }

    public sealed class ArbiterException : Exception
    {
        internal ArbiterException(string message, string reason) : base(message) => Reason = reason;

        /// <summary>The server's, such as "unauthorized" or "kicked"; or else "disconnected".</summary>
        public string Reason { get; }
    }
}
