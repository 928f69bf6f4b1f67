// The scenarios of scenarios_test.py, in C#: Scenarios SCENARIO ADDRESS NAME [CA_FILE]

using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Arbiter;

Console.OutputEncoding = new System.Text.UTF8Encoding(false);
bool controls = args[0] == "control";
var options = controls
    ? new ClientOptions { Role = Role.Controller, ControllerSecret = args[2] }
    : new ClientOptions { Role = Role.Player, Name = args[2], CaFile = args.ElementAtOrDefault(3), Draw = true };
if (!controls)
{
    options.Events = new[]
    {
        new EventFilter { Types = new[] { WorldEventType.CollisionEnter }, Own = true, MinSpeed = 50 },
        new EventFilter { Types = new[] { WorldEventType.TriggerEnter }, Bodies = new[] { "gate", "goal" } },
    };
}
options.Predict = options.Compact = args[0] == "predict";
options.AddedLatency = TimeSpan.FromSeconds(options.Predict ? 0.4 : 0);
var heard = new Queue<object>();
ArbiterClient client = null;
try
{
    client = await ArbiterClient.ConnectAsync(args[1], options);
    client.Welcomed += resumed => heard.Enqueue(resumed);
    client.Happened += news => heard.Enqueue(news);
    client.ValueChanged += news => heard.Enqueue(news);
    client.NoteReceived += heard.Enqueue;
    client.Noticed += news => heard.Enqueue(news);
    client.Replied += news => heard.Enqueue(news);
    WaitFor<bool>(_ => true);
    if (controls) Control();
    else if (options.Predict) Predict();
    else Play(args[0] == "resume");
    return 0;
}
catch (ArbiterException failure)
{
    Console.WriteLine($"failed, {failure.Reason}: {failure.Message}");
    return 1;
}
finally
{
    client?.Dispose();
}

T WaitFor<T>(Func<T, bool> wanted)
{
    while (true)
    {
        while (heard.TryDequeue(out object next))
        {
            if (next is T news && wanted(news)) return news;
        }
        if (!client.Poll(TimeSpan.FromMilliseconds(10))) throw client.Ended;
        if (!controls) client.Draw();
    }
}

void WalkInto(string trigger, float x)
{
    client.SetInput(new InputState { Move = new Vector3(x, 0, 0) });
    var entered = WaitFor<WorldEvent>(it => it.Type == WorldEventType.TriggerEnter && it.A.Name == trigger && it.B.Id == client.Status.Body);
    client.SetInput(default);
    string side = client.Find(entered.B.Id).Value.Position.X > 0 ? "positive" : "negative";
    Console.WriteLine($"{entered.B.Name} entered {entered.A.Name}, at {side} x");
}

void DescribeWorld()
{
    Body rock = client.Find("rock").Value;
    Vector3 at = rock.Position;
    Console.WriteLine($"{rock.Tag} rock at {at.X} {at.Y} {at.Z}, {client.GetMesh(rock.Shape).Indices.Length / 3} triangles");
    Console.WriteLine($"hill, {client.GetMesh(client.Find("hill").Value.Shape).Vertices.Length} vertices");
    ChildShape[] children = client.GetChildren(client.Find("table").Value.Shape);
    Console.WriteLine($"table, {children.Length} children, radius {children.Sum(child => child.Shape.Radius)}");
    Span<Wheel> wheels = client.GetWheels(client.Find("kart").Value.Id);
    Console.WriteLine($"kart, {wheels.Length} wheels, radius {wheels[3].Radius}");
}

void Play(bool throughRestart)
{
    Console.WriteLine($"joined as {client.Status.Name}");
    client.Tell("{\"say\": \"¡hola\"}");
    var change = WaitFor<ValueChange>(it => it.Body.Id == client.Status.Body);
    Console.WriteLine($"{change.Key} is {change.Value}");
    client.Tell("\"ready\"");
    Console.WriteLine($"note {WaitFor<string>(_ => true)}");
    WalkInto("gate", 1);
    DescribeWorld();
    if (!throughRestart) return;

    uint body = client.Status.Body;
    Console.WriteLine("waiting");
    Console.WriteLine(WaitFor<bool>(_ => true) && client.Status.Body == body ? "resumed" : "started again");
    WalkInto("goal", -1);
    Console.WriteLine($"{client.GetValues(body).Keys.Single()} is {client.GetValue("greeting", body)}");
}

void Predict()
{
    client.Ticked += tick => heard.Enqueue(tick);
    client.Predicted += news => heard.Enqueue((news.Type, news.Tick));
    client.Jumped += () => heard.Enqueue("jumped");
    WaitFor<uint>(_ => client.Prediction.Ticks >= 90);
    client.SetInput(new InputState { Move = Vector3.UnitX });
    uint entered = WaitFor<(WorldEventType Type, uint Tick)>(it => it.Type == WorldEventType.TriggerEnter).Tick;
    bool drawn = client.Find(client.Status.Body).Value.IsPredicted;
    Console.WriteLine($"ahead of the server: {(entered > client.Status.ServerTick ? 1 : 0)}, drawn so: {(drawn ? 1 : 0)}");
    var confirmed = WaitFor<WorldEvent>(it => it.Type == WorldEventType.TriggerEnter);
    Console.WriteLine($"{confirmed.A.Name} confirmed: {(confirmed.Predicted ? 1 : 0)}");
    client.SetInput(new InputState { Jump = true });
    Console.WriteLine(WaitFor<string>(_ => true));
}

void Control()
{
    Console.WriteLine($"{WaitFor<Notice>(it => it.Type == NoticeType.Joined).Name} is here");
    Console.WriteLine("waiting");
    InputState held = WaitFor<Notice>(it => it.Type == NoticeType.Input).Input;
    Console.WriteLine($"buttons {held.Buttons}, steer {held.Steer}, crouch {(held.Crouch ? 1 : 0)}, sprint {(held.Sprint ? 1 : 0)}");
    foreach (string json in new[]
    {
        "{\"overlap\": {\"shape\": {\"type\": \"sphere\", \"radius\": 0.5}, \"position\": [1, 2, -20]}}",
        "{\"remove\": {\"body\": \"ghost\"}}",
    })
    {
        uint request = client.Request(json);
        var reply = WaitFor<Reply>(it => it.Request == request);
        Console.WriteLine(reply.Error == null ? $"answered {reply.Results}" : $"refused {reply.Error}");
    }
    WaitFor<WorldEvent>(_ => false); // Until the room closes.
}
